import * as v from 'valibot';
import type { TaskSummary } from '../model/task.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import * as inputs from './inputs.ts';
import { selectRows } from './select.ts';

export interface GraphEdge {
  /** `from` depends on `to`, or is a child of it. */
  type: 'dep' | 'parent';
  from: string;
  to: string;
}

export interface TaskGraph {
  /** The task that was asked about. */
  root: string | null;
  nodes: TaskSummary[];
  edges: GraphEdge[];
}

function reachable(start: number, next: (row: number) => readonly number[]): Set<number> {
  const rows = new Set([start]);
  for (const row of rows) for (const other of next(row)) rows.add(other);
  return rows;
}

/** All that a task waits for, and all that waits for it. */
function around(view: View, root: number): number[] {
  const below = reachable(root, (row) => [...view.deps(row), ...view.children(row)]);
  const above = reachable(root, (row) => [view.dependants(row), view.parent(row) ?? []].flat());
  return view.ordered([...new Set([...below, ...above])]);
}

/** The tasks in view that have an edge, and the tasks at its other end. */
function connected(view: View, all: boolean): number[] {
  const rows = new Set<number>();
  for (const row of selectRows(view, { query: '', all }).rows) {
    const others = [view.deps(row), view.parent(row) ?? [], view.children(row)].flat();
    if (others.length > 0) for (const one of [row, ...others]) rows.add(one);
  }
  return view.ordered([...rows]);
}

export const taskGraph = defineOperation({
  name: 'graph',
  input: v.strictObject({ id: v.optional(inputs.taskId()), all: inputs.flag() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id, all }) =>
    read(context, (view): TaskGraph => {
      const root = id === undefined ? undefined : view.resolve(id);
      const nodes = view.summaries(root === undefined ? connected(view, all) : around(view, root));
      const ids = new Set(nodes.map((node) => node.id));
      const edges = nodes.flatMap(({ id: from, deps, parent }): GraphEdge[] => [
        ...(parent === null ? [] : [{ type: 'parent' as const, from, to: parent }]),
        ...deps.map((to) => ({ type: 'dep' as const, from, to })),
      ]);
      return {
        root: root === undefined ? null : view.id(root),
        nodes,
        edges: edges.filter(({ to }) => ids.has(to)),
      };
    }),
});
