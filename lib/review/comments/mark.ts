import * as v from 'valibot';
import { NexusError } from '../../model/errors.ts';
import type { Values } from '../../model/event.ts';
import type { ThreadMark } from '../../model/review/threads.ts';
import { defineMutation } from '../../store/mutation.ts';
import { reviewIn, setIn } from '../changing.ts';
import type { Review } from '../review.ts';
import { threadNamed, type Conversation, type Thread } from '../threads.ts';
import { threadAfter, threadInput } from './writing.ts';

/** Resolving a finding's thread marks the finding as fixed. */
export function resolutionValues({ key, finding, resolved }: Conversation, wanted: boolean): Values {
  if (resolved === wanted) return {};
  if (!finding) return { [`resolved/${key}`]: wanted || null };
  if (finding.resolved === null) return { [`finding-status/${key}`]: { status: wanted ? 'fixed' : 'open' } };
  throw new NexusError(
    'invalid_input',
    `a report has resolved ${finding.id}`,
    'To reopen it, submit a report that lists it again without `resolved`.',
  );
}

function markValues(review: Review, thread: Conversation, mark: ThreadMark, wanted: boolean): Values {
  const { id, key, state, finding, comments } = thread;
  if ((state === mark) === wanted) return {};
  const refuse = (problem: string, next: string): NexusError =>
    new NexusError('invalid_input', `${id} ${problem}`, `First run \`nexus review ${next}\`.`);
  if (wanted && state === 'posted')
    throw refuse('is marked as posted', `comment unmark-posted ${review.id} ${id}`);
  if (wanted && state === 'dismissed') throw refuse('is dismissed', `comment restore ${review.id} ${id}`);
  if (mark === 'posted' && state === 'draft') throw refuse('is a draft', `verdict ${review.id} comment`);
  const values: Values = { [`thread-mark/${key}`]: wanted ? mark : null };
  if (!finding) return values;

  // The text that was posted or dismissed stays as it was, whatever later reports suggest.
  const [opening, own] = [comments.find((comment) => comment.id === id), finding.decisions.comment];
  if (!opening) throw refuse('has no comment', `comment add ${review.id} ${id} --body TEXT`);
  const { author, time, text } = opening;
  if (!own || own.pinned)
    values[`finding-comment/${key}`] = wanted ? { author, time, text, pinned: true } : null;
  return values;
}

const marking = (name: string, valuesFor: (review: Review, thread: Conversation) => Values) =>
  defineMutation({
    name: `review comment ${name}`,
    input: v.strictObject(threadInput()),
    async apply(transaction, input): Promise<Thread> {
      const review = await reviewIn(transaction, input.id);
      const { thread } = threadNamed(review, input.thread);
      setIn(transaction, review, thread.private, valuesFor(review, thread));
      return threadAfter(transaction, review, thread.key);
    },
  });

export const resolveThread = marking('resolve', (_, thread) => resolutionValues(thread, true));
export const reopenThread = marking('reopen', (_, thread) => resolutionValues(thread, false));
/** Sets a thread aside: it does not count as open, and its drafts are not published. */
export const dismissThread = marking('dismiss', (review, thread) =>
  markValues(review, thread, 'dismissed', true),
);
export const restoreThread = marking('restore', (review, thread) =>
  markValues(review, thread, 'dismissed', false),
);
/** Records that a thread was copied to a pull request by hand. */
export const markPosted = marking('mark-posted', (review, thread) =>
  markValues(review, thread, 'posted', true),
);
export const unmarkPosted = marking('unmark-posted', (review, thread) =>
  markValues(review, thread, 'posted', false),
);
