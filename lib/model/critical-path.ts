import { addTo } from './collections.ts';

/** The longest chain of tasks of which each waits for the one before, first to last. Tasks in a cycle, and those behind it, have no place in one. */
export function criticalPath(
  ids: readonly string[],
  waits: readonly { from: string; to: string }[],
): string[] {
  const unmet = new Map(ids.map((id) => [id, 0]));
  const waiters = new Map<string, string[]>();
  for (const { from, to } of waits.filter((edge) => unmet.has(edge.from) && unmet.has(edge.to))) {
    unmet.set(from, unmet.get(from)! + 1);
    addTo(waiters, to, from);
  }
  // Breadth first, a task is reached last through its longest chain, and the last task of all ends the longest.
  const order = ids.filter((id) => unmet.get(id) === 0);
  const previous = new Map<string, string>();
  for (const id of order) {
    for (const waiter of waiters.get(id) ?? []) {
      unmet.set(waiter, unmet.get(waiter)! - 1);
      previous.set(waiter, id);
      if (unmet.get(waiter) === 0) order.push(waiter);
    }
  }
  const path: string[] = [];
  for (let id = order.at(-1); id !== undefined; id = previous.get(id)) path.push(id);
  return path.length > 1 ? path.toReversed() : [];
}
