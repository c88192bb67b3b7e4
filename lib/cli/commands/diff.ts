import { diffTasks } from '../../tasks/diff.ts';
import { defineCommand } from '../command.ts';
import { changeCells, taskChangeLines } from '../render/changes.ts';

export const diff = defineCommand({
  summary: 'Show how the tasks differ between two times',
  usage: ['[FROM [TO]]'],
  description:
    'Each is a transaction, ~N for N transactions ago, a git revision or a date; a whole day stands for its end. TO defaults to now, and FROM to just before the last transaction.',
  arity: [0, 2],
  options: {},
  examples: [
    ['nexus diff', 'The last transaction'],
    ['nexus diff yesterday', 'What has changed today'],
    ['nexus diff v1.0 HEAD', 'Between the times of two commits'],
  ],
  async run({ context, args: [from, to], screen }) {
    const tasks = await diffTasks(context, { from, to });
    return {
      json: tasks,
      text: () => tasks.flatMap((task) => taskChangeLines(task, screen, { withDiffs: true })).join('\n'),
      rows: () =>
        tasks.flatMap(({ id, changes }) => changes.map((change) => [id ?? '', ...changeCells(change)])),
      hints: screen.isTerminal && tasks.length === 0 ? ['Nothing differs.'] : [],
    };
  },
});
