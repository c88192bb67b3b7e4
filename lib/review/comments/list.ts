import * as v from 'valibot';
import { defineOperation, EVERY_SURFACE } from '../../store/operation.ts';
import * as inputs from '../../tasks/inputs.ts';
import { readReview } from '../review.ts';
import { conversationsIn, placeThreads, type Conversation } from '../threads.ts';

/** A finding is here while it is open and has a comment, and for good once somebody has answered it. */
const isListed = ({ finding, comments, stored }: Conversation): boolean =>
  !finding || stored.length > 0 || (comments.length > 0 && finding.resolved === null);

/** The threads, placed on the newest revision or on another. */
export const listThreads = defineOperation({
  name: 'review comment list',
  input: v.strictObject({
    id: inputs.taskId(),
    revision: v.optional(inputs.count('the revision')),
    open: inputs.flag(),
  }),
  surfaces: EVERY_SURFACE,
  run: (context, { id, revision, open }) =>
    readReview(context, id, (review) => {
      const threads = conversationsIn(review).filter(
        (thread) => isListed(thread) && !(open && (thread.resolved || thread.state === 'dismissed')),
      );
      return threads.length === 0 && revision === undefined
        ? []
        : placeThreads(review, threads, review.revision(revision));
    }),
});
