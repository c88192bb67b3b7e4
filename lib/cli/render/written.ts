import type { TaskSummary } from '../../model/task.ts';
import type { SettledTask } from '../../tasks/knock-on.ts';
import type { Output } from '../command.ts';
import type { Screen } from '../screen.ts';
import { taskLines, taskRow } from './tasks.ts';
import { counted } from '../../model/words.ts';

type Written = TaskSummary & Partial<Pick<SettledTask, 'changed' | 'unblocked' | 'waiting'>>;

/** Reports a write: one task as an object, and a list of them as an array. */
export function writtenOutput(verb: string, written: Written | Written[], screen: Screen): Output {
  const tasks = [written].flat();
  const unblocked = [...new Set(tasks.flatMap((task) => task.unblocked ?? []))];
  const changed = tasks.filter((task) => task.changed !== false).length;

  const text = (): string => {
    const { style } = screen;
    if (tasks.length === 0) return '';
    const unchanged = changed < tasks.length ? style.dim(` (${tasks.length - changed} unchanged)`) : '';
    const heading =
      changed === 0
        ? style.dim('Nothing to change')
        : style.bold(tasks.length > 1 ? `${verb}: ${counted(changed, 'task')}` : verb) + unchanged;
    const freed =
      unblocked.length > 0
        ? [style.bold('Unblocked'), ...unblocked.map((id) => `${style.blue('○')} ${style.cyan(id)}`)]
        : [];
    return [heading, ...taskLines(tasks, screen), ...freed].join('\n');
  };
  const waiting = tasks.flatMap(({ id, waiting: ids = [] }) => ids.map((other) => [other, id] as const));
  return {
    json: written,
    text,
    rows: () => [
      ...tasks.map(taskRow),
      ...unblocked.map((id) => ['unblocked', id]),
      ...waiting.map(([id]) => ['waiting', id]),
    ],
    hints: [
      ...(tasks.length === 0 ? ['No task matches.'] : []),
      ...waiting.map(
        ([other, id]) =>
          `${other} still waits for this canceled task. To free it:\n  nexus deps ${other} --remove ${id}`,
      ),
    ],
  };
}

/** The one task that an id named, or the list that several ids or a query did. */
export function oneOrMany<Task>(tasks: Task[], ids: readonly string[]): Task | Task[] {
  return ids.length === 1 ? tasks[0]! : tasks;
}
