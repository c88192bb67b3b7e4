import * as v from 'valibot';
import { CommitFiles } from '../git/commit-files.ts';
import { listTransactions, type TransactionCommit } from '../store/commits.ts';
import { eventsPath } from '../store/layout.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read, withFiles } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import { compareEvents, type TaskChanges } from './changes.ts';
import { periodInput, periodOf } from './history.ts';
import * as inputs from './inputs.ts';

export const DEFAULT_LOG_LIMIT = 30;

export interface LogEntry {
  transaction: string;
  commit: string;
  operation: string;
  author: string;
  time: string;
  undoes: string | null;
  /** How many tasks it changed. `tasks` holds the first 20. */
  count: number;
  tasks: TaskChanges[];
}

async function entryOf(
  view: View,
  found: TransactionCommit,
  earlier: CommitFiles,
  later: CommitFiles,
): Promise<LogEntry> {
  const { id, commit, operation, author, time, undoes = null, count, subjects } = found;
  const paths = subjects.map(eventsPath);
  const [before, after] = await Promise.all([earlier.read(paths), later.read(paths)]);
  const tasks = subjects.flatMap((subject, at) => compareEvents(view, subject, before[at], after[at]) ?? []);
  return { transaction: id, commit, operation, author, time, undoes, count, tasks };
}

/** The transactions of all tasks, newest first. */
export const transactionLog = defineOperation({
  name: 'log',
  input: v.strictObject({
    ...periodInput(),
    limit: v.optional(inputs.count('the limit'), DEFAULT_LOG_LIMIT),
  }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    read(context, (view) => {
      const [start, end] = periodOf(view, input).map((time) => Math.floor(time / 1000));
      const args = ['--fixed-strings', '--regexp-ignore-case', `--max-count=${input.limit || -1}`];
      if (input.author) args.push(`--author=${input.author}`);
      if (input.since) args.push(`--max-age=${start}`);
      if (input.until) args.push(`--min-age=${end}`);

      return withFiles(view, async (stores) => {
        const entries = new Map<string, LogEntry>();
        // A commit's parent is usually the next one listed, and its folders are then read already.
        let parent: CommitFiles | undefined;
        for (const found of listTransactions(view.repository, stores.tips, args)) {
          const otherHalf = entries.get(found.id);
          if (!otherHalf && entries.size === (input.limit || Infinity)) break;
          const { objects } = stores.files(found.side);
          const files = parent?.commit === found.commit ? parent : new CommitFiles(objects, found.commit);
          parent = new CommitFiles(objects, found.parent);
          const entry = await entryOf(view, found, parent, files);
          entries.set(
            found.id,
            otherHalf
              ? {
                  ...otherHalf,
                  // A task's local part is no second task.
                  count:
                    otherHalf.count +
                    entry.count -
                    entry.tasks.filter(({ uid }) => otherHalf.tasks.some((task) => task.uid === uid)).length,
                  tasks: [...otherHalf.tasks, ...entry.tasks],
                }
              : entry,
          );
        }
        return [...entries.values()];
      });
    }),
});
