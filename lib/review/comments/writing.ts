/** What the operations on comments share. */
import * as v from 'valibot';
import type { JsonObject } from '../../model/json.ts';
import { LIMITS } from '../../model/limits.ts';
import type { StoredComment } from '../../model/review/threads.ts';
import type { Transaction } from '../../store/transaction.ts';
import * as inputs from '../../tasks/inputs.ts';
import { reviewIn } from '../changing.ts';
import type { Review } from '../review.ts';
import { conversationsIn, placeThreads, type Conversation, type Thread } from '../threads.ts';

export const commentText = () => inputs.filledText('comment', LIMITS.commentCharacters);

/** The inputs that name a thread: by its id, one of its comments' or its finding's. */
export const threadInput = () => ({ id: inputs.taskId(), thread: inputs.name('thread') });

export const suggestionInput = () => v.optional(inputs.text('suggestion', LIMITS.commentCharacters));

export function commentValue({
  author,
  time,
  order,
  thread,
  place,
  text,
  edited,
}: Omit<StoredComment, 'id' | 'draft' | 'local'>): JsonObject {
  return { author, time, order, thread, place, text, ...(edited && { edited }) };
}

export const registerOf = ({ draft, id }: Pick<StoredComment, 'draft' | 'id'>): string =>
  `${draft ? 'draft' : 'comment'}/${id}`;

/** Whether what is published in a thread stays in this clone, as its code or its finding does. */
export function staysLocal(
  review: Review,
  { finding, place }: Pick<Conversation, 'finding' | 'place'>,
): boolean {
  return finding
    ? finding.report.local
    : review.parts[1].registers.heads(`revision/${place.revision}`).length > 0;
}

/** A thread after a change to it, placed on the newest revision. */
export async function threadAfter(transaction: Transaction, { uid }: Review, key: string): Promise<Thread> {
  const review = await reviewIn(transaction, uid);
  const [thread] = await placeThreads(
    review,
    conversationsIn(review).filter((one) => one.key === key),
    review.revision(),
  );
  return thread!;
}
