import type { TaskList } from '../tasks/list.ts';
import type { Call, Options, Output } from './command.ts';
import { groupedTaskLines, tasksOutput } from './render/tasks.ts';
import { counted } from './render/words.ts';

export const LIST_OPTIONS = {
  limit: { type: 'number', short: 'n', value: 'N', describe: 'At most N tasks' },
  simple: { type: 'flag', describe: 'Only the ids' },
  repo: { type: 'flag', describe: 'Tasks scoped to other branches too' },
  worktree: { type: 'text', value: 'BRANCH', describe: 'As seen from another branch' },
} as const satisfies Options;

export function listOutput(
  { options, screen }: Call<typeof LIST_OPTIONS>,
  found: TaskList,
  how: { grouped: boolean; empty: string },
): Output {
  const { tasks, labels, more, elsewhere } = found;
  const output = tasksOutput(tasks, screen, labels);
  if (how.grouped) output.text = () => groupedTaskLines(tasks, screen, labels).join('\n');
  if (options.simple) {
    output.text = () => tasks.map(({ id }) => id).join('\n');
    output.rows = undefined;
  }
  output.hints = [
    ...(screen.isTerminal && tasks.length === 0 ? [how.empty] : []),
    ...(screen.isTerminal && more ? ['There are more than --limit shows.'] : []),
    ...(elsewhere > 0 ? [`--repo shows ${counted(elsewhere, 'more task')}, scoped to other branches.`] : []),
  ];
  return output;
}
