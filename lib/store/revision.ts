import { askGit, git } from '../git/process.ts';
import type { Repository } from '../git/repository.ts';
import { dateNumber, endOf, readTypedDate } from '../model/dates.ts';
import { NexusError } from '../model/errors.ts';
import { transactionsWithId } from './commits.ts';
import type { Context } from './context.ts';
import { TASKS_REF } from './layout.ts';

function tipAt(repository: Repository, time: number): string | undefined {
  const seconds = Math.max(0, Math.floor(time / 1000));
  return git(repository, ['rev-list', '--max-count=1', `--min-age=${seconds}`, TASKS_REF, '--']) || undefined;
}

/**
 * The commit of the ref that the user means by a transaction id, `~3`, a date (its end, for a whole day),
 * or a git revision. A commit of the code stands for the time at which it was made.
 * Undefined for a time before the tasks were set up.
 */
export function resolveRevision(context: Context, repository: Repository, typed: string): string | undefined {
  const [, start = '', steps = ''] = /^([^~^]*)(.*)$/s.exec(typed)!;
  const [transaction, another] = transactionsWithId(repository, start);
  const date = transaction ? undefined : readTypedDate(typed, context.now(), 'past');
  if (date !== undefined) return tipAt(repository, endOf(dateNumber(date)));

  const revision = (transaction && !another ? transaction.commit : start || TASKS_REF) + steps;
  const commit = askGit(repository, [
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${revision}^{commit}`,
  ]);
  if (commit === undefined) {
    throw new NexusError(
      'unknown_revision',
      `'${typed}' is not a transaction, a git revision or a date`,
      'Give an id from `nexus log`, ~3 for three transactions ago, a tag or commit, or a date such as 2027-03-01 or -2d.',
    );
  }
  if (askGit(repository, ['merge-base', commit, TASKS_REF]) !== undefined) return commit;
  const seconds = git(repository, ['rev-list', '--max-count=1', '--timestamp', commit, '--']).split(' ')[0];
  return tipAt(repository, Number(seconds) * 1000);
}

/** Like `resolveRevision`, for callers that need tasks to have existed by then. */
export function resolveTip(context: Context, repository: Repository, typed: string): string {
  const tip = resolveRevision(context, repository, typed);
  if (tip !== undefined) return tip;
  throw new NexusError(
    'unknown_revision',
    `the tasks were not set up yet at '${typed}'`,
    'Run `nexus log` to see how far back they go.',
  );
}
