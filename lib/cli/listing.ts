import { asEncodedJson, asObjects, type Presenter, type TaskList } from '../tasks/list.ts';
import type { Call, Options, Output } from './command.ts';
import { groupedTaskLines, tasksOutput } from './render/tasks.ts';
import { counted } from '../model/words.ts';

export const LIST_OPTIONS = {
  limit: { type: 'number', short: 'n', value: 'N', describe: 'At most N tasks' },
  simple: { type: 'flag', describe: 'Only the ids' },
  repo: { type: 'flag', describe: 'Tasks scoped to other branches too' },
  worktree: { type: 'text', value: 'BRANCH', describe: 'As seen from another branch' },
} as const satisfies Options;

/** Runs a list in the form that the output needs. */
export async function listOutput(
  { options, screen }: Call<typeof LIST_OPTIONS>,
  how: { grouped: boolean; empty: string },
  list: <Tasks>(present: Presenter<Tasks>) => Promise<TaskList<Tasks>>,
): Promise<Output> {
  if (screen.wantsJson) return { json: (await list(asEncodedJson)).tasks, text: () => '' };
  const hintsFor = ({ count, more, elsewhere }: TaskList<unknown>): string[] => [
    ...(screen.isTerminal && count === 0 ? [how.empty] : []),
    ...(screen.isTerminal && more ? ['There are more than --limit shows.'] : []),
    ...(elsewhere > 0 ? [`--repo shows ${counted(elsewhere, 'more task')}, scoped to other branches.`] : []),
  ];
  if (options.simple) {
    const found = await list((view, rows) => view.ids(rows));
    return { json: found.tasks, text: () => found.tasks.join('\n'), hints: hintsFor(found) };
  }
  const found = await list(asObjects);
  const output = { ...tasksOutput(found.tasks, screen, found.labels), hints: hintsFor(found) };
  return how.grouped
    ? { ...output, text: () => groupedTaskLines(found.tasks, screen, found.labels).join('\n') }
    : output;
}
