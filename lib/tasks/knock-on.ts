import { isOpen } from '../model/vocabulary.ts';
import type { Transaction } from '../store/transaction.ts';
import type { View } from '../store/view.ts';
import { changeEach, type Target, type WrittenTask } from './targets.ts';

/** A task after a change that others may have been waiting for. */
export interface SettledTask extends WrittenTask {
  /** The tasks that it no longer holds up. */
  unblocked: string[];
  /** The open tasks that depend on it though it is canceled, and so stay blocked. */
  waiting: string[];
}

/** The blocked tasks that wait for a task: its dependants, its children, and theirs. */
function heldUpBy(view: View, row: number): number[] {
  const held = new Set([...view.dependants(row), ...view.children(row)].filter(view.isBlocked));
  for (const parent of held)
    for (const child of view.children(parent)) if (view.isBlocked(child)) held.add(child);
  return [...held];
}

export function leftWaiting(view: View, row: number): number[] {
  if (!view.index.isLive(row) || view.status(row) !== 'canceled') return [];
  return view.ordered(view.dependants(row).filter((dependant) => isOpen(view.status(dependant))));
}

/** Changes tasks, and says what that meant for those that wait for them. */
export function changeWithKnockOn(
  transaction: Transaction,
  targets: Target[],
  change: (target: Target) => boolean,
): SettledTask[] {
  const held = targets.map(({ row }) => heldUpBy(transaction.view, row));
  const written = changeEach(transaction, targets, change);
  const { view } = transaction;
  const isFree = (row: number): boolean =>
    view.index.isLive(row) && isOpen(view.status(row)) && !view.isBlocked(row);
  return written.map((task, at) =>
    Object.assign(task, {
      unblocked: view.ids(view.ordered(held[at]!.filter(isFree))),
      waiting: view.ids(leftWaiting(view, targets[at]!.row)),
    }),
  );
}
