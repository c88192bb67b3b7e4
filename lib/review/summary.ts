import {
  nextStepFor,
  standingOf,
  type NextStep,
  type Revision,
  type Standing,
} from '../model/review/standing.ts';
import type { Status } from '../model/vocabulary.ts';
import type { View } from '../store/view.ts';

/** A review as lists show it. It needs only the index. */
export interface ReviewSummary extends Omit<Standing, 'revisions' | 'current'> {
  id: string;
  uid: string;
  title: string;
  status: Status;
  /** The newest. */
  revision: Revision;
  /** What it waits for from the viewer. */
  next: NextStep | null;
}

/** Undefined for a task with no revision. */
export function summaryOf(view: View, row: number, viewer: string): ReviewSummary | undefined {
  const task = view.index.task(row);
  const standing = standingOf(task);
  if (!standing) return undefined;
  const { revisions: _, current, ...rest } = standing;
  const { uid, title, status } = task;
  return {
    id: view.id(row),
    uid,
    title,
    status,
    ...rest,
    revision: current,
    next: nextStepFor(viewer, task, standing),
  };
}

/** The reviews of open tasks, or of all, in the order of a list. */
export function summariesIn(view: View, viewer: () => string, all = false): ReviewSummary[] {
  const rows = view.ordered(view.index.withMark(all ? 'reviewed' : 'underReview'));
  const name = rows.length > 0 ? viewer() : '';
  return rows.flatMap((row) => summaryOf(view, row, name) ?? []);
}
