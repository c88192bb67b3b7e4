import { groupBy } from '../../model/collections.ts';
import { foldCase } from '../../model/ids.ts';
import type { Label } from '../../model/project.ts';
import type { TaskSummary } from '../../model/task.ts';
import { isOpen, type Priority } from '../../model/vocabulary.ts';
import type { Output } from '../command.ts';
import type { Screen } from '../screen.ts';
import type { Paint, Style } from '../style.ts';
import { layOutTable, type Cell } from './table.ts';
import { hasPassed, relativeDate, relativeTime } from '../../model/words.ts';

/** In the order in which a list shows them. */
const STATES = {
  'in-progress': { mark: '◐', color: 'yellow', heading: 'In progress' },
  'in-review': { mark: '◉', color: 'magenta', heading: 'In review' },
  todo: { mark: '○', color: 'blue', heading: 'To do' },
  blocked: { mark: '◌', color: 'red', heading: 'Blocked' },
  done: { mark: '✓', color: 'green', heading: 'Done' },
  canceled: { mark: '✗', color: 'dim', heading: 'Canceled' },
} as const;

type Stateful = Pick<TaskSummary, 'status' | 'blocked'>;

function stateOf({ status, blocked }: Stateful): (typeof STATES)[keyof typeof STATES] {
  return STATES[status === 'todo' && blocked ? 'blocked' : status];
}

export function markOf(task: Stateful, style: Style): [text: string, paint: Paint] {
  const { mark, color } = stateOf(task);
  return [mark, style[color]];
}

export function priorityPaint(priority: Priority, style: Style): Paint {
  return {
    urgent: (text: string) => style.bold(style.red(text)),
    high: style.yellow,
    normal: style.plain,
    low: style.dim,
  }[priority];
}

export function tagsCell(tags: readonly string[], labels: readonly Label[], style: Style): Cell {
  return tags.map((tag, at) => {
    const color = labels.find(({ name }) => foldCase(name) === foldCase(tag))?.color;
    return [`${at > 0 ? ' ' : ''}#${tag}`, color ? style.hex(color) : style.dim];
  });
}

function dueCell(task: TaskSummary, { now, style }: Screen): Cell {
  if (!isOpen(task.status)) return [];
  if (task.claim) {
    const { until } = task.claim;
    return hasPassed(until, now)
      ? [['claim ran out', style.red]]
      : [[`claimed for ${relativeTime(until, now, 'short').replace('in ', '')}`, style.dim]];
  }
  if (task.due !== null)
    return [[`due ${relativeDate(task.due, now)}`, hasPassed(task.due, now) ? style.red : style.dim]];
  return task.defer !== null && !task.ready && !hasPassed(task.defer, now)
    ? [[`wakes ${relativeDate(task.defer, now)}`, style.dim]]
    : [];
}

/** One aligned line for each task. An id is never cut, so it can always be copied. */
export function taskLines(
  tasks: readonly TaskSummary[],
  screen: Screen,
  { indent = '', labels = [] as readonly Label[] } = {},
): string[] {
  const { style, now } = screen;
  const column = (cellOf: (task: TaskSummary) => Cell): Cell[] => tasks.map(cellOf);
  const lines = layOutTable(
    [
      { cells: column((task) => [markOf(task, style)]) },
      { cells: column(({ id }) => [[id, style.cyan]]), gap: 1 },
      {
        cells: column(({ priority }) =>
          priority === 'normal' ? [] : [[priority, priorityPaint(priority, style)]],
        ),
      },
      {
        cells: column(({ title, status, conflicted, private: isPrivate }) => [
          ...(isPrivate ? ([['private ', style.yellow]] as Cell) : []),
          ...(conflicted ? ([['conflict ', style.red]] as Cell) : []),
          [title, isOpen(status) ? style.plain : style.dim],
        ]),
        shrinksTo: 36,
      },
      { cells: column((task) => dueCell(task, screen)), optional: true },
      {
        cells: column(({ assignee }) => (assignee ? [[assignee.replace(/^@?/, '@'), style.magenta]] : [])),
        optional: true,
        widest: 16,
      },
      { cells: column(({ tags }) => tagsCell(tags, labels, style)), optional: true, widest: 22 },
      {
        cells: column(({ updated }) => [[relativeTime(updated, now, 'short'), style.dim]]),
        optional: true,
        alignRight: true,
      },
    ],
    screen.columns - indent.length,
  );
  return lines.map((line) => indent + line);
}

/** The same lines, under a heading for each state. */
export function groupedTaskLines(
  tasks: readonly TaskSummary[],
  screen: Screen,
  labels: readonly Label[],
): string[] {
  const { style } = screen;
  const lines = taskLines(tasks, screen, { labels });
  const groups = groupBy(lines.keys(), (at) => stateOf(tasks[at]!));
  return Object.values(STATES)
    .filter((state) => groups.has(state))
    .flatMap((state, at) => {
      const members = groups.get(state)!;
      return [
        ...(at > 0 ? [''] : []),
        `${style.bold(state.heading)} ${style.dim(String(members.length))}`,
      ].concat(members.map((member) => lines[member]!));
    });
}

/** A task as a pipe gets it. */
export function taskRow({ id, status, priority, title, tags, assignee }: TaskSummary): string[] {
  return [id, status, priority, title, tags.join(','), assignee ?? ''];
}

export function tasksOutput(tasks: TaskSummary[], screen: Screen, labels: readonly Label[] = []): Output {
  return {
    json: tasks,
    text: () => taskLines(tasks, screen, { labels }).join('\n'),
    rows: () => tasks.map(taskRow),
  };
}
