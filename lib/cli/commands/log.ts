import { DEFAULT_LOG_LIMIT, transactionLog, type LogEntry } from '../../tasks/log.ts';
import { defineCommand } from '../command.ts';
import { PERIOD_OPTIONS } from '../input.ts';
import { taskChangeLines } from '../render/changes.ts';
import { counted, relativeTime } from '../../model/words.ts';
import { safeLine } from '../../model/safe-text.ts';
import type { Screen } from '../screen.ts';

const MOST_TASKS = 5;

function entryText(
  { transaction, operation, author, time, undoes, count, tasks }: LogEntry,
  screen: Screen,
): string {
  const { style } = screen;
  const id = safeLine(transaction).slice(0, 8);
  const what = safeLine(undoes === null ? operation : `undo of ${undoes.slice(0, 8)}`);
  const heading = `${style.yellow(id)} ${style.bold(what)} ${style.dim('by')} ${style.magenta(safeLine(author))} ${style.dim(relativeTime(time, screen.now))}`;
  const shown = tasks.slice(0, MOST_TASKS).flatMap((task) => taskChangeLines(task, screen, { indent: '  ' }));
  const rest =
    count > MOST_TASKS
      ? [style.dim(`  and ${counted(count - MOST_TASKS, 'more task')}: nexus diff ${id}~ ${id}`)]
      : [];
  return [heading, ...shown, ...rest].join('\n');
}

export const log = defineCommand({
  summary: 'Show the latest transactions, across all tasks',
  usage: ['[OPTIONS]'],
  description: 'Each starts with the id that `undo`, `diff` and --at take.',
  arity: [0, 0],
  options: {
    ...PERIOD_OPTIONS,
    limit: {
      type: 'number',
      short: 'n',
      value: 'N',
      describe: `Only the latest N (default: ${DEFAULT_LOG_LIMIT}; 0 is all)`,
    },
  },
  examples: [
    ['nexus log', 'What has happened'],
    ['nexus log --author agent --since yesterday', 'What an agent did overnight'],
  ],
  async run({ context, options: { author, since, until, limit }, screen }) {
    const entries = await transactionLog(context, { author, since, until, limit });
    return {
      json: entries,
      text: () => entries.map((entry) => entryText(entry, screen)).join('\n\n'),
      rows: () =>
        entries.map(({ transaction, time, author: name, operation, count, tasks }) => [
          transaction,
          time,
          name,
          operation,
          String(count),
          tasks.flatMap(({ id }) => id ?? []).join(','),
        ]),
      hints:
        limit === undefined && entries.length === DEFAULT_LOG_LIMIT
          ? [`These are the latest ${DEFAULT_LOG_LIMIT}. --limit 0 shows all.`]
          : [],
    };
  },
});
