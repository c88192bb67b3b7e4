import * as v from 'valibot';
import { FILE_MODE } from '../git/tree.ts';
import { withWorkingTree } from '../git/working-tree.ts';
import { countLines } from '../model/diff/edits.ts';
import { NexusError } from '../model/errors.ts';
import type { RevisionFacts } from '../model/review/log.ts';
import { MANIFEST_NAME, type Manifest, type RevisionFile } from '../model/review/manifest.ts';
import type { Revision } from '../model/review/standing.ts';
import { isOpen } from '../model/vocabulary.ts';
import { repositoryOf } from '../store/context.ts';
import { localSubject, revisionPath } from '../store/layout.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { digest } from '../store/seal.ts';
import { read } from '../store/snapshot.ts';
import type { Transaction } from '../store/transaction.ts';
import { write } from '../store/write.ts';
import * as inputs from '../tasks/inputs.ts';
import { workplaceOf } from '../tasks/starting.ts';
import { capture, captureUntouched, type Captured } from './capture.ts';
import { reviewIn, stampIn } from './changing.ts';
import { Code } from './code.ts';
import { endsOf, type Ends } from './ends.ts';
import { onlyRebased } from './interdiff.ts';
import { refreshNotes } from './notes.ts';
import type { Review } from './review.ts';
import { summaryOf, type ReviewSummary } from './summary.ts';

export interface Started extends ReviewSummary {
  /** False if the change was as the newest revision has it, in which case there is no new one. */
  changed: boolean;
}

interface Change extends Captured {
  ends: Ends;
  uncommitted: boolean;
  private: boolean;
}

const contentOf = (files: readonly RevisionFile[]): string =>
  JSON.stringify(files.map((file) => [file.old, file.new]));

/** The manifest of a new revision. Files that were only rebased keep their `change`, and so their approvals and viewed marks. */
async function manifestOf(review: Review, change: Change, earlier: Revision | undefined): Promise<Manifest> {
  const { files, contents, ends } = change;
  if (!earlier) return { files, untouched: [] };
  const from = await review.code(earlier.id);
  const manifest = {
    files,
    untouched: await captureUntouched(review.view.repository, ends.base, from.manifest, change),
  };
  const to = new Code(manifest, async (oids) => oids.map((oid) => contents.get(oid)));
  for (const [before, after] of await onlyRebased(from, to)) after.change = before.change;
  return manifest;
}

async function addRevision(
  transaction: Transaction,
  review: Review,
  change: Change,
  local: boolean,
): Promise<void> {
  const { ends, files, contents, uncommitted } = change;
  // What is shared must not depend on what is not.
  const earlier = review.revisions.findLast((revision) => local || !revision.private);
  const manifest = JSON.stringify(await manifestOf(review, change, earlier));
  const facts: RevisionFacts = {
    base: ends.base,
    head: ends.head,
    onto: ends.onto,
    branch: ends.branch,
    uncommitted,
    change: digest(
      files
        .map((file) => file.change)
        .toSorted()
        .join(),
    ),
    files: files.length,
    ...countLines(files.flatMap(({ edits }) => edits)),
  };
  // Two clones that record the same change at once record one revision.
  const id = digest(JSON.stringify([review.revisions.at(-1)?.id, local, ends.base, manifest]));
  const [subject, side] = local
    ? [localSubject(review.uid), 'private' as const]
    : [review.uid, 'shared' as const];
  transaction.putFile(side, { path: revisionPath(subject, id, MANIFEST_NAME), to: manifest });
  // The repository has the contents already. The private store has objects of its own.
  for (const [oid, content] of contents)
    transaction.putFile(side, {
      path: revisionPath(subject, id, oid),
      to: local ? content : { mode: FILE_MODE, oid },
    });
  transaction.set(subject, {
    [`revision/${id}`]: { ...stampIn(transaction, review.revisions), ...facts },
    ...(!local && { [`reviewed/${ends.head}`]: id }),
  });

  const task = transaction.index.task(review.row);
  if (!isOpen(task.status)) return;
  // Written even if it is so already, to answer a request for changes that has yet to arrive.
  transaction.set(review.uid, { status: 'in-review' }, { settling: !local || undefined });
  if (ends.isCheckedOut && task.branch !== ends.branch) transaction.set(review.uid, workplaceOf(transaction));
}

async function record(transaction: Transaction, id: string, change: Change): Promise<Started> {
  const review = await reviewIn(transaction, id);
  const local = change.private || change.uncommitted || transaction.index.isPrivate(review.row);
  const newest = review.revisions.at(-1);
  const isSame =
    newest?.base === change.ends.base &&
    (local || !newest.private) &&
    contentOf((await review.code(newest.id)).manifest.files) === contentOf(change.files);
  if (!isSame) await addRevision(transaction, review, change, local);
  // A commit that was only reworded or squashed gets the verdicts in its note too.
  else if (!local) transaction.set(review.uid, { [`reviewed/${change.ends.head}`]: newest.id });
  return { ...summaryOf(transaction.view, review.row, review.viewer)!, changed: !isSame };
}

/** Records the next revision of a task's change. It touches neither the checkout nor git's index. */
export const startReview = defineOperation({
  name: 'review start',
  input: v.strictObject({
    id: inputs.taskId(),
    base: v.optional(inputs.name('base')),
    head: v.optional(inputs.name('head')),
    uncommitted: inputs.flag(),
    private: inputs.flag(),
  }),
  surfaces: EVERY_SURFACE,
  async run(context, input): Promise<Started> {
    const repository = repositoryOf(context);
    const { uid, ...task } = await read(context, (view) => {
      const row = view.resolve(input.id);
      return { id: view.id(row), uid: view.index.uidOf(row), branch: view.index.task(row).branch };
    });
    const ends = endsOf(repository, { ...input, ...task });
    const captured = input.uncommitted
      ? await withWorkingTree(repository, (scratch, tree) => capture(scratch, ends.base, tree))
      : await capture(repository, ends.base, ends.head);
    if (captured.files.length === 0) {
      throw new NexusError(
        'empty_change',
        `there is nothing to review: ${ends.branch ?? ends.head.slice(0, 12)} changes no file against ${ends.onto}`,
        `${input.uncommitted ? '' : 'Commit your work, or add --uncommitted. '}--base REF names another base.`,
      );
    }
    const change = { ...captured, ends, uncommitted: input.uncommitted, private: input.private };
    const started = await write(context, { operation: 'review start' }, (transaction) =>
      record(transaction, uid, change),
    );
    if (started.verdicts.length > 0) await refreshNotes(context);
    return started;
  },
});
