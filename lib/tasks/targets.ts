import * as v from 'valibot';
import { unique } from '../model/collections.ts';
import { NexusError } from '../model/errors.ts';
import type { TaskSummary } from '../model/task.ts';
import type { Transaction } from '../store/transaction.ts';
import * as inputs from './inputs.ts';
import { selectRows } from './select.ts';

/** The inputs that say which tasks a change is for: ids, or a query. */
export const targetsInput = () => ({
  id: v.optional(v.union([inputs.taskId(), v.array(inputs.taskId())])),
  where: v.optional(inputs.filledText('query')),
});

export interface Targets {
  id?: string | string[] | undefined;
  where?: string | undefined;
}

export interface Target {
  row: number;
  uid: string;
}

/** A task after a write. */
export interface WrittenTask extends TaskSummary {
  /** False if the task was like that already, in which case nothing was written for it. */
  changed: boolean;
}

export async function loadTargets(transaction: Transaction, { id, where }: Targets): Promise<Target[]> {
  const ids = [id ?? []].flat();
  if (ids.length > 0 === (where !== undefined)) {
    throw new NexusError('usage', 'give either an id or --where QUERY', 'Run `nexus list` to see the ids.');
  }
  const { view } = transaction;
  const rows =
    where === undefined
      ? unique(ids.map((one) => view.resolve(one)))
      : selectRows(view, { query: where }).rows;
  const targets = rows.map((row) => ({ row, uid: view.index.uidOf(row) }));
  await transaction.load(targets.map(({ uid }) => uid));
  return targets;
}

/** Runs `change`, which returns whether it wrote anything, on each target. */
export function changeEach(
  transaction: Transaction,
  targets: Target[],
  change: (target: Target) => boolean,
): WrittenTask[] {
  const changed = targets.map(change);
  const summaries = transaction.view.summaries(targets.map(({ row }) => row));
  return summaries.map((summary, at) => Object.assign(summary, { changed: changed[at]! }));
}

export async function changeTasks(
  transaction: Transaction,
  targets: Targets,
  change: (target: Target) => boolean,
): Promise<WrittenTask[]> {
  return changeEach(transaction, await loadTargets(transaction, targets), change);
}

export async function changeTask(
  transaction: Transaction,
  id: string,
  change: (target: Target) => boolean,
): Promise<WrittenTask> {
  return (await changeTasks(transaction, { id }, change))[0]!;
}

/** The uid of a task that another is to point at. */
export function uidOf(transaction: Transaction, id: string): string {
  return transaction.index.uidOf(transaction.view.resolve(id));
}
