import { findCycles, type Graph } from '../model/graph.ts';
import { isOpen } from '../model/vocabulary.ts';
import type { View } from '../store/view.ts';

const MOST_CYCLES = 100;

/** The first cycles among the open tasks, or among all, each set of tasks once. */
export function cyclesIn(view: View, among: 'open' | 'all'): number[][] {
  const counts = (row: number | undefined): row is number =>
    row !== undefined && (among === 'all' || isOpen(view.status(row)));
  const graph: Graph<number> = {
    status: (row) => view.status(row),
    parent: (row) => [view.parent(row)].find(counts),
    deps: (row) => view.deps(row).filter(counts),
    children: (row) => view.children(row).filter(counts),
  };
  const cycles = new Map<string, number[]>();
  const starts = view.select(among, (row) => view.parent(row) !== undefined || view.deps(row).length > 0);
  for (const cycle of findCycles(graph, starts)) {
    cycles.set(
      cycle
        .slice(1)
        .toSorted((a, b) => a - b)
        .join(),
      cycle,
    );
    if (cycles.size === MOST_CYCLES) break;
  }
  return [...cycles.values()];
}
