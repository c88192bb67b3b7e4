import * as v from 'valibot';
import type { Check } from '../model/review/checks.ts';
import type { Revision } from '../model/review/standing.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import * as inputs from '../tasks/inputs.ts';
import { assessmentOf, placeFindings, type Assessment } from './reports/findings.ts';
import { readReview } from './review.ts';
import { summaryOf, type ReviewSummary } from './summary.ts';
import { conversationsIn } from './threads.ts';
import { isViewed } from './viewed.ts';

export interface ReviewStatus extends ReviewSummary, Assessment {
  revisions: Revision[];
  threads: Record<'open' | 'resolved' | 'dismissed' | 'posted', number>;
  /** How many comments the viewer has yet to publish. */
  drafts: number;
  /** How many files of the newest revision the viewer has marked. */
  viewed: number;
  checks: Check[];
}

export const reviewStatus = defineOperation({
  name: 'review status',
  input: v.strictObject({ id: inputs.taskId() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id }) =>
    readReview(context, id, async (review): Promise<ReviewStatus> => {
      const { view, row, viewer, revisions } = review;
      const { manifest } = await review.code(review.revision().id);
      const all = conversationsIn(review);
      const threads = all.filter(({ finding, state }) => !finding && state !== 'draft');
      return {
        ...summaryOf(view, row, viewer)!,
        revisions,
        threads: {
          open: threads.filter(({ resolved, state }) => !resolved && state !== 'dismissed').length,
          resolved: threads.filter(({ resolved }) => resolved).length,
          dismissed: all.filter(({ state }) => state === 'dismissed').length,
          posted: all.filter(({ state }) => state === 'posted').length,
        },
        drafts: all.flatMap(({ comments }) => comments).filter(({ draft }) => draft).length,
        viewed: manifest.files.filter((file) => isViewed(review, file)).length,
        ...assessmentOf(review, await placeFindings(review, review.findings)),
        checks: view.index.task(row).checks ?? [],
      };
    }),
});
