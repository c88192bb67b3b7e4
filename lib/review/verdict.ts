import * as v from 'valibot';
import { groupBy } from '../model/collections.ts';
import { NexusError } from '../model/errors.ts';
import { VERDICTS } from '../model/review/log.ts';
import { isOpen } from '../model/vocabulary.ts';
import { localSubject } from '../store/layout.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { refreshNotes } from '../store/remote/notes.ts';
import type { Transaction } from '../store/transaction.ts';
import { write } from '../store/write.ts';
import * as inputs from '../tasks/inputs.ts';
import { statusValues } from '../tasks/set-status.ts';
import { newRecordId, reviewIn, setIn, stampIn } from './changing.ts';
import { commentText, commentValue, staysLocal } from './comments/writing.ts';
import type { Review } from './review.ts';
import { summaryOf, type ReviewSummary } from './summary.ts';
import { conversationsIn } from './threads.ts';

export interface Judged extends ReviewSummary {
  /** The number of the revision that the verdict is on. */
  on: number;
  /** How many drafts went out with it. */
  published: number;
  /** It is on a private revision, so it stays in this clone. */
  private: boolean;
}

const verdictInput = v.strictObject({
  id: inputs.taskId(),
  verdict: inputs.choice('verdict', VERDICTS),
  text: v.optional(commentText()),
  revision: v.optional(inputs.count('the revision')),
});

/** Publishes the actor's drafts, but for dismissed ones, and returns how many there were. */
function publishDrafts(transaction: Transaction, review: Review): number {
  const threads = conversationsIn(review).filter(({ state }) => state !== 'dismissed');
  const drafts = threads.flatMap((thread) => {
    const seen = [...thread.stored];
    return thread.stored
      .filter(({ draft }) => draft)
      .map((draft) => {
        // It comes after whatever was said while it was a draft.
        const stamp = stampIn(transaction, seen);
        seen.push({ ...draft, ...stamp });
        return { thread, id: draft.id, value: commentValue({ ...draft, ...stamp, edited: false }) };
      });
  });
  for (const [local, group] of groupBy(drafts, ({ thread }) => staysLocal(review, thread))) {
    const resolved = group
      .filter(({ thread }) => thread.resolved && thread.state === 'draft')
      .map(({ thread }) => [`resolved/${thread.key}`, true]);
    setIn(
      transaction,
      review,
      local,
      Object.fromEntries([...group.map(({ id, value }) => [`comment/${id}`, value]), ...resolved]),
    );
  }
  transaction.set(
    localSubject(review.uid),
    Object.fromEntries(drafts.map(({ id }) => [`draft/${id}`, null])),
  );
  return drafts.length;
}

async function judge(
  transaction: Transaction,
  { id, verdict, text = '', revision: number }: v.InferOutput<typeof verdictInput>,
): Promise<Judged> {
  const review = await reviewIn(transaction, id);
  const { row, uid, viewer, logs } = review;
  const revision = review.revision(number);
  const drafted = conversationsIn(review).find(
    ({ state, place }) =>
      state === 'draft' && review.revisionWithId(place.revision)?.change !== revision.change,
  );
  const published = publishDrafts(transaction, review);
  if (verdict === 'comment' && text === '' && published === 0)
    throw new NexusError(
      'invalid_input',
      'there is nothing to say: no text, and no drafts to publish',
      'Add --body TEXT, or approve or request changes.',
    );

  if (drafted && number === undefined)
    transaction.onceLanded = () =>
      transaction.context.notify?.(
        `your drafts were on an earlier revision, and this verdict is on revision ${revision.number}; \`nexus undo\` takes it back`,
      );

  const seen = [logs.review, logs.localReview].flatMap((log) => log?.verdicts ?? []);
  const last = seen.findLast(({ author, revision: on }) => author === viewer && on === revision.id);
  const isRepeat =
    last?.verdict === verdict &&
    last.text === text &&
    seen.every((other) => other.author !== viewer || other.order <= last.order);
  if (!isRepeat)
    setIn(transaction, review, revision.private, {
      [`verdict/${newRecordId(transaction)}`]: {
        ...stampIn(transaction, seen),
        verdict,
        revision: revision.id,
        text,
      },
    });

  const { state, status } = summaryOf(transaction.view, row, viewer)!;
  // Those who review the shared revisions must not see the task move for a reason that they cannot see.
  const counts =
    revision.change === review.revision().change &&
    (!revision.private || review.revisions.every((one) => one.private));
  if (isOpen(status) && counts && verdict === 'request-changes')
    transaction.set(uid, statusValues(transaction, row, 'in-progress'));
  // The reviewer has withdrawn the request that sent it back.
  if (
    counts &&
    status === 'in-progress' &&
    state === 'approved' &&
    review.standing!.state === 'changes-requested'
  )
    transaction.set(uid, { status: 'in-review' });
  return {
    ...summaryOf(transaction.view, row, viewer)!,
    on: revision.number,
    published,
    private: revision.private,
  };
}

/** Gives a verdict on a revision, and publishes the actor's drafts with it. */
export const giveVerdict = defineOperation({
  name: 'review verdict',
  input: verdictInput,
  surfaces: EVERY_SURFACE,
  async run(context, input): Promise<Judged> {
    const judged = await write(context, { operation: 'review verdict' }, (transaction) =>
      judge(transaction, input),
    );
    await refreshNotes(context);
    return judged;
  },
});
