import { resolveCommit } from '../git/branches.ts';
import { askGit, git } from '../git/process.ts';
import type { Repository } from '../git/repository.ts';
import { dateNumber, endOf, readTypedDate } from '../model/dates.ts';
import { NexusError } from '../model/errors.ts';
import { listTransactions, transactionWithId, type TransactionCommit } from './commits.ts';
import type { Context } from './context.ts';
import { repositoryFor, SIDES, type Tips } from './sides.ts';

function tipsAt(repository: Repository, now: Tips, time: number): Tips {
  const latest = `--min-age=${Math.max(0, Math.floor(time / 1000))}`;
  const tips: Tips = {};
  for (const side of SIDES) {
    if (now[side])
      tips[side] =
        git(repositoryFor(repository, side), ['rev-list', '--max-count=1', latest, now[side], '--']) ||
        undefined;
  }
  return tips;
}

/** The tips just after a transaction. The store that it left alone is at its last transaction before it. */
function tipsAfter(repository: Repository, now: Tips, commits: TransactionCommit[]): Tips {
  const tips: Tips = Object.fromEntries(commits.map(({ side, commit }) => [side, commit]));
  const { time } = commits[0]!;
  for (const side of SIDES.filter((other) => now[other] && !tips[other])) {
    const candidates = listTransactions(repository, { [side]: now[side] }, [
      `--min-age=${Math.floor(Date.parse(time) / 1000)}`,
      '--max-count=100',
    ]);
    tips[side] = candidates.find((found) => found.time <= time)?.commit;
  }
  return tips;
}

/** The tips with the last `count` transactions taken off. */
function tipsBefore(repository: Repository, tips: Tips, count: number): Tips {
  const earlier = { ...tips };
  const passed = new Set<string>();
  for (const { id, side, parent } of listTransactions(repository, tips, [`--max-count=${count}`])) {
    if (passed.add(id).size > count) break;
    earlier[side] = parent;
  }
  return earlier;
}

/**
 * The tips that the user means by a transaction id, `~3` (alone or after such an id), a date (its end, for a whole day),
 * or a git revision. A commit of the code stands for the time at which it was made.
 */
export function resolveRevision(context: Context, repository: Repository, now: Tips, typed: string): Tips {
  const [, start = '', step, count] = /^([\da-f]*)(?:([~^])(\d{0,9}))?$/.exec(typed) ?? [];
  const commits = transactionWithId(repository, now, start);
  if (commits.length > 0 || (start === '' && step)) {
    const tips = commits.length > 0 ? tipsAfter(repository, now, commits) : now;
    return step ? tipsBefore(repository, tips, Number(count || 1)) : tips;
  }
  const date = readTypedDate(typed, context.now(), 'past');
  if (date !== undefined) return tipsAt(repository, now, endOf(dateNumber(date)));

  const commit = resolveCommit(repository, typed);
  if (commit === undefined) {
    throw new NexusError(
      'unknown_revision',
      `'${typed}' is not a transaction, a git revision or a date`,
      'Give an id from `nexus log`, ~3 for three transactions ago, a tag or commit, or a date such as 2027-03-01 or -2d.',
    );
  }
  const seconds = git(repository, ['rev-list', '--max-count=1', '--timestamp', commit, '--']).split(' ')[0];
  const tips = tipsAt(repository, now, Number(seconds) * 1000);
  return now.shared && askGit(repository, ['merge-base', commit, now.shared])
    ? { ...tips, shared: commit }
    : tips;
}

/** Like `resolveRevision`, for callers that need tasks to have existed by then. */
export function resolveTips(context: Context, repository: Repository, now: Tips, typed: string): Tips {
  const tips = resolveRevision(context, repository, now, typed);
  if (tips.shared ?? tips.private) return tips;
  throw new NexusError(
    'unknown_revision',
    `the tasks were not set up yet at '${typed}'`,
    'Run `nexus log` to see how far back they go.',
  );
}
