import { isOpen, type Status } from './vocabulary.ts';

/** Tasks and the edges that can hold them up. Deleted tasks appear in no edge. */
export interface Graph<Node> {
  status(node: Node): Status;
  parent(node: Node): Node | undefined;
  deps(node: Node): readonly Node[];
  children(node: Node): readonly Node[];
}

/**
 * Makes a test of whether an open task waits for a dependency that is not done, itself or through its parents.
 * It remembers what it learns of parents, so use it only while the graph stays the same.
 */
export function blockedTest<Node>(
  graph: Graph<Node>,
  isDone: (node: Node) => boolean,
): (node: Node) => boolean {
  const known = new Map<Node, boolean>();
  const isUnfinished = (dep: Node): boolean => !isDone(dep);

  return (node) => {
    if (!isOpen(graph.status(node))) return false;
    if (graph.deps(node).some(isUnfinished)) return true;
    let ancestor = graph.parent(node);
    if (ancestor === undefined) return false;

    const path: Node[] = [];
    let blocked = false;
    for (
      ;
      ancestor !== undefined && !blocked && isOpen(graph.status(ancestor));
      ancestor = graph.parent(ancestor)
    ) {
      if (known.has(ancestor)) {
        blocked = known.get(ancestor)!;
        break;
      }
      // Marked as blocked while on the path, so that a cycle of parents blocks.
      known.set(ancestor, true);
      path.push(ancestor);
      blocked = graph.deps(ancestor).some(isUnfinished);
    }
    for (const passed of path) known.set(passed, blocked);
    return blocked;
  };
}

/**
 * For finding cycles, each task is two moments, its start (even) and its finish (odd):
 *
 *   a start waits for the finish of each dependency, and for the start of the parent
 *   a finish waits for the task's own start, and for the finish of each child
 *
 * So siblings may depend on each other, but a task may not depend on its ancestor or its descendant.
 */
function waitsOf(graph: Graph<number>, moment: number): number[] {
  const task = moment >> 1;
  const finish = (other: number): number => other * 2 + 1;
  if (moment % 2 === 1) return [task * 2, ...graph.children(task).map(finish)];
  const parent = graph.parent(task);
  return [...graph.deps(task).map(finish), ...(parent === undefined ? [] : [parent * 2])];
}

/** Yields each cycle that `tasks` lead into, as a path that ends where it began. */
export function* findCycles(graph: Graph<number>, tasks: Iterable<number>): Generator<number[]> {
  const finished = new Set<number>();
  const depthOf = new Map<number, number>();
  const path: { moment: number; waits: number[] }[] = [];
  const enter = (moment: number): void => {
    depthOf.set(moment, path.length);
    path.push({ moment, waits: waitsOf(graph, moment) });
  };

  for (const task of tasks) {
    if (!finished.has(task * 2 + 1)) enter(task * 2 + 1);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.waits.pop();
      if (next === undefined) {
        finished.add(top.moment);
        depthOf.delete(top.moment);
        path.pop();
      } else if (depthOf.has(next)) {
        yield tasksOf([...path.slice(depthOf.get(next)).map((step) => step.moment), next]);
      } else if (!finished.has(next)) enter(next);
    }
  }
}

function tasksOf(moments: number[]): number[] {
  const tasks = moments.map((moment) => moment >> 1).filter((task, at, all) => task !== all[at - 1]);
  return tasks.length === 1 ? [...tasks, ...tasks] : tasks;
}

/** The shortest cycle that passes through the edge from one moment to another, if there is one. */
function cycleThrough(graph: Graph<number>, from: number, to: number): number[] | undefined {
  const reachedFrom = new Map([[to, from]]);
  for (const [moment] of reachedFrom) {
    if (moment === from) {
      const backwards = [from];
      do backwards.push(reachedFrom.get(backwards.at(-1)!)!);
      while (backwards.at(-1) !== from);
      return tasksOf(backwards.toReversed());
    }
    for (const next of waitsOf(graph, moment)) if (!reachedFrom.has(next)) reachedFrom.set(next, moment);
  }
  return undefined;
}

/** The cycle that the dependency of `task` on `dep`, already in the graph, is part of. */
export function dependencyCycle(graph: Graph<number>, task: number, dep: number): number[] | undefined {
  return cycleThrough(graph, task * 2, dep * 2 + 1);
}

/** The cycle that the edge between `task` and its `parent`, already in the graph, is part of. */
export function parentCycle(graph: Graph<number>, task: number, parent: number): number[] | undefined {
  return cycleThrough(graph, task * 2, parent * 2) ?? cycleThrough(graph, parent * 2 + 1, task * 2 + 1);
}
