import { groupBy } from '../../model/collections.ts';
import type { TaskSummary } from '../../model/task.ts';
import { isOpen } from '../../model/vocabulary.ts';
import type { TaskGraph } from '../../tasks/graph.ts';
import { safeLine } from '../../model/safe-text.ts';
import type { Screen } from '../screen.ts';
import { markOf } from './tasks.ts';
import { truncate, widthOf } from './width.ts';

/** Deeper branches go on as trees of their own, so that a long chain does not walk off the screen. */
const DEEPEST = 12;

type Branch = [id: string, relation: string];

function treeOf(
  graph: TaskGraph,
  screen: Screen,
  roots: string[],
  branchesOf: (id: string) => Branch[],
): string[] {
  const { style } = screen;
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const drawn = new Set<string>();
  const lines: string[] = [];

  const draw = ([id, relation]: Branch, lead: string, below: string, depth: number): void => {
    const node = nodes.get(id)!;
    const branches = branchesOf(id);
    const aside =
      branches.length === 0 ? '' : drawn.has(id) ? '(see above)' : depth === DEEPEST ? '(goes on below)' : '';
    const [mark, paint] = markOf(node, style);
    const room = screen.columns - widthOf(`${lead}${relation}${mark} ${id}  `);
    const rest = aside || (room < 10 ? '' : truncate(safeLine(node.title), room));
    lines.push(
      `${style.dim(lead + relation)}${paint(mark)} ${style.cyan(id)}  ${aside || !isOpen(node.status) ? style.dim(rest) : rest}`.trimEnd(),
    );
    if (aside && !drawn.has(id)) roots.push(id);
    if (aside) return;
    drawn.add(id);
    for (const [at, branch] of branches.entries()) {
      const isLast = at === branches.length - 1;
      draw(branch, `${below}${isLast ? '└─ ' : '├─ '}`, `${below}${isLast ? '   ' : '│  '}`, depth + 1);
    }
  };
  for (const root of roots) {
    if (drawn.has(root)) continue;
    if (lines.length > 0) lines.push('');
    draw([root, ''], '', '', 0);
  }
  return lines;
}

/** Under each task, what it waits for: its children, and what it needs. */
export function graphTree(graph: TaskGraph, screen: Screen): string {
  const waits = graph.edges.map(({ type, from, to }) =>
    type === 'dep' ? { type, waiter: from, awaited: to } : { type, waiter: to, awaited: from },
  );
  const [byWaiter, byAwaited] = [
    groupBy(waits, ({ waiter }) => waiter),
    groupBy(waits, ({ awaited }) => awaited),
  ];
  const below = (id: string): Branch[] =>
    (byWaiter.get(id) ?? []).map(({ type, awaited }) => [awaited, type === 'dep' ? 'needs ' : '']);
  const above = (id: string): Branch[] =>
    (byAwaited.get(id) ?? []).map(({ type, waiter }) => [waiter, type === 'dep' ? 'needed by ' : 'part of ']);

  const { root } = graph;
  if (root === null) {
    const ids = graph.nodes.map(({ id }) => id);
    // The tasks of a cycle all wait, so they come last, once the true roots are drawn.
    return treeOf(
      graph,
      screen,
      [...ids.filter((id) => !byAwaited.has(id)), ...ids.filter((id) => byWaiter.has(id))],
      below,
    ).join('\n');
  }
  const directions = [below, above].filter((branchesOf) => branchesOf(root).length > 0);
  return (directions.length > 0 ? directions : [below])
    .map((branchesOf) => treeOf(graph, screen, [root], branchesOf).join('\n'))
    .join('\n\n');
}

const FILLS: Record<TaskSummary['status'], string> = {
  todo: '#ffffff',
  'in-progress': '#fff3bf',
  'in-review': '#e5dbff',
  done: '#d3f9d8',
  canceled: '#e9ecef',
};

/** Arrows run from what comes first to what waits for it; a dotted one, from a child to its parent. */
export function graphMermaid({ nodes, edges }: TaskGraph): string {
  const keys = new Map(nodes.map(({ id, uid }) => [id, `t${uid}`]));
  const escape = (text: string): string =>
    safeLine(text).replace(/["#&<>`%\\$:]/g, (character) => `#${character.charCodeAt(0)};`);
  const className = (status: string): string => status.replace('-', '');
  return [
    'flowchart LR',
    ...nodes.map(
      ({ id, title, status }) =>
        `  ${keys.get(id)}["${escape(title)}<br>${escape(id)}"]:::${className(status)}`,
    ),
    ...edges.map(({ type, from, to }) =>
      type === 'dep' ? `  ${keys.get(to)} --> ${keys.get(from)}` : `  ${keys.get(from)} -.-> ${keys.get(to)}`,
    ),
    ...Object.entries(FILLS).map(
      ([status, fill]) => `  classDef ${className(status)} fill:${fill},color:#212529`,
    ),
  ].join('\n');
}

export function graphDot({ nodes, edges }: TaskGraph): string {
  const escape = (text: string): string => safeLine(text).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');
  return [
    'digraph tasks {',
    '  rankdir=LR',
    '  node [shape=box, style="rounded,filled"]',
    ...nodes.map(
      ({ id, title, status }) => `  "${id}" [label="${escape(title)}\\n${id}", fillcolor="${FILLS[status]}"]`,
    ),
    ...edges.map(({ type, from, to }) =>
      type === 'dep' ? `  "${to}" -> "${from}"` : `  "${from}" -> "${to}" [style=dotted]`,
    ),
    '}',
  ].join('\n');
}
