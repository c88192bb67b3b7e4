import { Graph, layout } from '@dagrejs/dagre';
import type { TaskGraph, TaskSummary } from 'git-nexus';
import { addTo } from '../../lib/model/collections.ts';
import { criticalPath } from '../../lib/model/critical-path.ts';
import { isOpen } from '../../lib/model/vocabulary.ts';

export const NODE = { width: 188, height: 52 };
/** More cannot be read, and would take seconds to lay out. */
const MOST_NODES = 200;
const MOST_EDGES = 500;
const GAP = 36;

type Point = { x: number; y: number };

export interface Picture {
  width: number;
  height: number;
  nodes: (Point & { task: TaskSummary; isCritical: boolean })[];
  edges: { points: Point[]; isParent: boolean; isCritical: boolean }[];
  critical: string[];
  /** How many tasks did not fit. */
  omitted: number;
}

/** An epic waits for its children, as a task does for its dependencies. A child that a sibling waits for needs no line of its own. */
function waitsOf({ edges, nodes }: TaskGraph): { from: string; to: string; isParent: boolean }[] {
  const parents = new Map(edges.filter(({ type }) => type !== 'dep').map(({ from, to }) => [from, to]));
  const open = new Set(nodes.filter(({ status }) => isOpen(status)).map(({ id }) => id));
  const deps = edges.filter(({ type }) => type === 'dep');
  const implied = new Set(
    deps
      .filter(({ from, to }) => parents.get(from) === parents.get(to) && (open.has(from) || !open.has(to)))
      .map(({ to }) => to),
  );
  return [
    ...deps.map(({ from, to }) => ({ from, to, isParent: false })),
    ...[...parents]
      .filter(([child]) => !implied.has(child))
      .map(([child, epic]) => ({ from: epic, to: child, isParent: true })),
  ];
}

/** The groups of tasks that hang together, from the seeds outward, as far as there is room. */
function componentsOf(seeds: string[][], waits: { from: string; to: string }[]): Set<string>[] {
  const neighbours = new Map<string, string[]>();
  for (const { from, to } of waits)
    for (const [a, b] of [
      [from, to],
      [to, from],
    ])
      addTo(neighbours, a!, b!);
  const [seen, components]: [Set<string>, Set<string>[]] = [new Set(), []];
  for (const seed of seeds) {
    const component = new Set<string>();
    const reach = (id: string): unknown =>
      !seen.has(id) && seen.size < MOST_NODES && seen.add(id) && component.add(id);
    seed.forEach(reach);
    for (const id of component) neighbours.get(id)?.forEach(reach);
    if (component.size > 0) components.push(component);
  }
  return components;
}

/** Lays each group out from left to right, in the order in which the work can be done, and packs the groups into rows. */
export function pictureOf(graph: TaskGraph, rowWidth: number): Picture {
  const [tasks, waits] = [new Map(graph.nodes.map((task) => [task.id, task])), waitsOf(graph)];
  const critical = criticalPath(
    graph.nodes.filter(({ status }) => isOpen(status)).map(({ id }) => id),
    waits,
  );
  const steps = new Map(critical.map((id, at) => [id, at]));
  const picture: Picture = { width: 0, height: 0, nodes: [], edges: [], critical, omitted: 0 };
  let [left, top] = [0, 0];
  for (const component of componentsOf(
    [[graph.root ?? [], critical].flat(), ...graph.nodes.map(({ id }) => [id])],
    waits,
  )) {
    const drawing = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 52 });
    for (const id of component) drawing.setNode(id, { ...NODE });
    const isCritical = ({ from, to }: { from: string; to: string }): boolean =>
      steps.get(to)! + 1 === steps.get(from);
    const own = waits
      .filter(({ from, to }) => component.has(from) && component.has(to))
      .toSorted((a, b) => Number(isCritical(b)) - Number(isCritical(a)))
      .slice(0, MOST_EDGES);
    for (const wait of own) drawing.setEdge(wait.to, wait.from, { weight: isCritical(wait) ? 8 : 1 });
    layout(drawing);

    const { width = 0, height = 0 } = drawing.graph();
    if (left > 0 && left + width > Math.max(rowWidth, picture.width)) [left, top] = [0, picture.height + GAP];
    const placed = ({ x, y }: Point): Point => ({ x: x + left, y: y + top });
    for (const id of component)
      picture.nodes.push({ ...placed(drawing.node(id)), task: tasks.get(id)!, isCritical: steps.has(id) });
    for (const wait of own) {
      const [start, end] = [drawing.node(wait.to), drawing.node(wait.from)];
      const points = [
        { x: start.x + NODE.width / 2, y: start.y },
        ...drawing.edge(wait.to, wait.from).points.slice(1, -1),
        { x: end.x - NODE.width / 2, y: end.y },
      ];
      picture.edges.push({
        points: points.map(placed),
        isParent: wait.isParent,
        isCritical: isCritical(wait),
      });
    }
    [picture.width, picture.height] = [
      Math.max(picture.width, left + width),
      Math.max(picture.height, top + height),
    ];
    left += width + GAP;
  }
  return { ...picture, omitted: tasks.size - picture.nodes.length };
}
