import * as v from 'valibot';
import { NexusError } from '../../model/errors.ts';
import { fenced, suggestionIn } from '../../model/fences.ts';
import type { Place } from '../../model/review/threads.ts';
import { defineMutation } from '../../store/mutation.ts';
import type { Transaction } from '../../store/transaction.ts';
import * as inputs from '../../tasks/inputs.ts';
import { newRecordId, reviewIn, setIn, stampIn } from '../changing.ts';
import { locate } from '../locating.ts';
import type { Review } from '../review.ts';
import { threadNamed, type Conversation, type Thread } from '../threads.ts';
import { resolutionValues } from './mark.ts';
import {
  commentText,
  commentValue,
  registerOf,
  staysLocal,
  suggestionInput,
  threadAfter,
  threadInput,
} from './writing.ts';

const contentInput = () => ({
  text: v.optional(commentText()),
  /** What should stand in place of the thread's lines. Empty text suggests removing them. */
  suggestion: suggestionInput(),
  draft: inputs.flag(),
});

interface Content {
  text?: string | undefined;
  suggestion?: string | undefined;
  draft: boolean;
}

function textOf({ text, suggestion }: Content, { line, side }: Place): string {
  const whole = [text?.trimEnd() ?? [], suggestion === undefined ? [] : fenced('suggestion', suggestion)]
    .flat()
    .join('\n\n');
  if (whole === '') throw new NexusError('invalid_input', 'the comment has no text', 'Add --body TEXT.');
  if (suggestionIn(whole) && (line === null || side === 'old'))
    throw new NexusError(
      'invalid_input',
      'a suggestion needs lines of the new side to replace',
      'Open a thread with --file and --line.',
    );
  return whole;
}

/** Adds a comment to a thread or, with no `key`, opens one. Returns the thread's key. */
function addTo(
  transaction: Transaction,
  review: Review,
  thread: Pick<Conversation, 'place' | 'finding'> & { key?: string },
  content: Content,
): string {
  const id = newRecordId(transaction);
  const { key = id, place, finding } = thread;
  const { draft } = content;
  // After every comment, so that threads on one line keep their order too.
  const stamp = stampIn(
    transaction,
    review.threads.flatMap(({ comments }) => comments),
  );
  const value = commentValue({
    ...stamp,
    thread: key,
    place: finding ? null : place,
    text: textOf(content, place),
    edited: false,
  });
  setIn(transaction, review, draft || staysLocal(review, thread), { [registerOf({ id, draft })]: value });
  return key;
}

/** Opens a thread on lines, on a file or on the whole revision. */
export const addComment = defineMutation({
  name: 'review comment add',
  input: v.pipe(
    v.strictObject({
      id: inputs.taskId(),
      file: v.nullish(v.string(), null),
      line: v.nullish(inputs.count('the line'), null),
      endLine: v.nullish(inputs.count('the line'), null),
      side: v.optional(inputs.choice('side', ['old', 'new'])),
      revision: v.optional(inputs.count('the revision')),
      ...contentInput(),
    }),
    v.check(({ file, line }) => file !== null || line === null, 'a line needs its file'),
    v.check(({ line, endLine }) => line !== null || endLine === null, 'a range needs its first line'),
  ),
  async apply(transaction, input): Promise<Thread> {
    const review = await reviewIn(transaction, input.id);
    const place = await locate(review, review.revision(input.revision), { ...input, side: input.side });
    return threadAfter(transaction, review, addTo(transaction, review, { place, finding: null }, input));
  },
});

export const replyToThread = defineMutation({
  name: 'review comment reply',
  input: v.pipe(
    v.strictObject({ ...threadInput(), ...contentInput(), resolve: inputs.flag() }),
    v.check(({ draft, resolve }) => !draft || !resolve, 'a draft cannot resolve its thread'),
  ),
  async apply(transaction, input): Promise<Thread> {
    const review = await reviewIn(transaction, input.id);
    const { thread } = threadNamed(review, input.thread);
    // A reply would give away the place of a thread that is still a draft.
    addTo(transaction, review, thread, {
      ...input,
      draft: input.draft || (!thread.finding && thread.stored.every(({ draft }) => draft)),
    });
    if (input.resolve) setIn(transaction, review, thread.private, resolutionValues(thread, true));
    return threadAfter(transaction, review, thread.key);
  },
});
