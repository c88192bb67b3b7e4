import * as v from 'valibot';
import { NexusError } from '../../model/errors.ts';
import type { StoredComment } from '../../model/review/threads.ts';
import { defineMutation } from '../../store/mutation.ts';
import { reviewIn, setIn } from '../changing.ts';
import type { Review } from '../review.ts';
import { threadNamed, type Comment, type Conversation, type Thread } from '../threads.ts';
import { commentText, commentValue, registerOf, threadAfter, threadInput } from './writing.ts';

function ownComment(review: Review, thread: Conversation, comment: Comment | undefined): StoredComment {
  const stored = thread.stored.find(({ id }) => id === comment?.id);
  if (stored?.author === review.viewer) return stored;
  throw stored || !thread.finding
    ? new NexusError(
        'not_yours',
        `that comment is ${stored?.author ?? 'somebody else'}’s`,
        `Answer it with \`nexus review comment reply ${review.id} ${thread.id}\`.`,
      )
    : new NexusError(
        'not_yours',
        'a finding’s comment cannot be removed',
        `Run \`nexus review comment dismiss ${review.id} ${thread.id}\`.`,
      );
}

/** Rewrites one's own comment, or the comment of any finding. No later report changes that text. */
export const editComment = defineMutation({
  name: 'review comment edit',
  input: v.strictObject({ ...threadInput(), text: commentText() }),
  async apply(transaction, input): Promise<Thread> {
    const review = await reviewIn(transaction, input.id);
    const { thread, comment } = threadNamed(review, input.thread);
    const text = input.text.trimEnd();
    if (comment?.text === text) return threadAfter(transaction, review, thread.key);
    if (thread.finding && (comment?.id ?? thread.id) === thread.id) {
      if (thread.state === 'posted' || thread.state === 'dismissed') {
        const undo = thread.state === 'posted' ? 'unmark-posted' : 'restore';
        throw new NexusError(
          'invalid_input',
          `the comment of ${thread.id} is ${thread.state}`,
          `First run \`nexus review comment ${undo} ${review.id} ${thread.id}\`.`,
        );
      }
      const value = { author: review.viewer, time: transaction.nextTime(review.uid), text };
      setIn(transaction, review, thread.private, { [`finding-comment/${thread.key}`]: value });
    } else {
      const stored = ownComment(review, thread, comment);
      setIn(transaction, review, stored.local, {
        [registerOf(stored)]: commentValue({ ...stored, text, edited: !stored.draft }),
      });
    }
    return threadAfter(transaction, review, thread.key);
  },
});

/** Removes one's own comment. It stays in the history, and so do the replies in its thread. */
export const removeComment = defineMutation({
  name: 'review comment remove',
  input: v.strictObject(threadInput()),
  async apply(transaction, input): Promise<{ removed: string; thread: string }> {
    const review = await reviewIn(transaction, input.id);
    const { thread, comment } = threadNamed(review, input.thread);
    const stored = ownComment(review, thread, comment);
    setIn(transaction, review, stored.local, { [registerOf(stored)]: null });
    return { removed: stored.id, thread: thread.id };
  },
});
