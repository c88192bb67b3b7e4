import { CHANGE_TYPES } from '../../model/history.ts';
import { taskHistory } from '../../tasks/history.ts';
import { CURRENT_TASK } from '../../store/current-task.ts';
import { defineCommand } from '../command.ts';
import { PERIOD_OPTIONS } from '../input.ts';
import { historyLines, historyRow } from '../render/changes.ts';

export const history = defineCommand({
  summary: 'Show every change to one task, oldest first',
  usage: ['[ID] [OPTIONS]'],
  arity: [0, 1],
  completes: ['id'],
  options: {
    ...PERIOD_OPTIONS,
    type: {
      type: 'list',
      value: 'A,B',
      describe: 'Only changes of these types, such as status, body or note',
      completes: CHANGE_TYPES,
    },
    limit: { type: 'number', short: 'n', value: 'N', describe: 'Only the latest N' },
    reverse: { type: 'flag', describe: 'Newest first' },
  },
  examples: [
    ['nexus history fix-the-login-loop', 'All of it'],
    ['nexus history fix-the-login-loop --type body,status --since -1w', 'Some of it'],
  ],
  async run({
    context,
    args: [id = CURRENT_TASK],
    options: { author, since, until, type, limit, reverse },
    screen,
  }) {
    const entries = await taskHistory.invoke(context, { id, author, since, until, type, limit, reverse });
    return {
      json: entries,
      text: () => historyLines(entries, screen).join('\n'),
      rows: () => entries.map(historyRow),
    };
  },
});
