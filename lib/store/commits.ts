import { logFields } from '../git/log.ts';
import { worktreeName, type Repository } from '../git/repository.ts';
import { compareText } from '../model/collections.ts';
import { parseMessage, type TransactionInfo } from './commit-message.ts';
import { TASKS_REF } from './layout.ts';
import { repositoryFor, SIDES, type Side, type Tips } from './sides.ts';

const REFLOG_PAGE = 50;

/** A transaction's commit in one store. One that changed both shared and private tasks has two. */
export interface TransactionCommit extends TransactionInfo {
  side: Side;
  commit: string;
  parent: string | undefined;
  author: string;
  /** When listed from the reflog: whether it was made by hand in this worktree. */
  isFromHere: boolean;
}

/** Marks a reflog entry as made by hand in this worktree. The reflog never leaves the clone. */
export function reflogMark(repository: Repository): string {
  return ` (in ${worktreeName(repository)})`;
}

/** Undefined stands for a commit that is no transaction, such as a merge. */
function log(repository: Repository, side: Side, args: string[]): (TransactionCommit | undefined)[] {
  const records = logFields(repositoryFor(repository, side), ['%H', '%P', '%an', '%gs'], args);
  return records.map(([commit = '', parents = '', author = '', reflog = '', message = '']) => {
    const info = parseMessage(message);
    return (
      info && {
        ...info,
        side,
        commit,
        parent: parents.split(' ')[0] || undefined,
        author,
        isFromHere: reflog.endsWith(reflogMark(repository)),
      }
    );
  });
}

/** Interleaves the two stores' lists by time, keeping the order within each, which no wrong clock can upset. */
function* newestFirst(lists: Iterable<TransactionCommit>[]): Generator<TransactionCommit> {
  const sources = lists.map((list) => list[Symbol.iterator]());
  const heads: (TransactionCommit | undefined)[] = sources.map((source) => source.next().value);
  for (;;) {
    const newest = heads
      .filter((head) => head !== undefined)
      .toSorted((a, b) => compareText(b.time, a.time))[0];
    if (!newest) return;
    yield newest;
    const at = heads.indexOf(newest);
    heads[at] = sources[at]!.next().value;
  }
}

/** The transactions that `git log` lists for these arguments, newest first. */
export function listTransactions(repository: Repository, tips: Tips, args: string[]): TransactionCommit[] {
  const listOf = (side: Side): TransactionCommit[] =>
    tips[side]
      ? log(repository, side, ['--no-merges', '--date-order', ...args, tips[side]]).filter(
          (found) => found !== undefined,
        )
      : [];
  return [...newestFirst(SIDES.map(listOf))];
}

/** The commits of the one transaction whose id starts with a prefix; none if no or several do. */
export function transactionWithId(repository: Repository, tips: Tips, prefix: string): TransactionCommit[] {
  if (!/^[\da-f]{6,12}$/.test(prefix)) return [];
  const found = listTransactions(repository, tips, [
    '--basic-regexp',
    `--grep=^Transaction: ${prefix}`,
    `--max-count=${prefix.length === 12 ? 1 : 2}`,
  ]);
  return found.every(({ id }) => id === found[0]!.id) ? found : [];
}

function* reflogOf(repository: Repository, side: Side): Generator<TransactionCommit> {
  for (let skip = 0, size = REFLOG_PAGE; ; skip += size, size *= 4) {
    const page = log(repository, side, [
      '--walk-reflogs',
      `--skip=${skip}`,
      `--max-count=${size}`,
      TASKS_REF,
    ]);
    yield* page.filter((found) => found !== undefined);
    if (page.length < size) return;
  }
}

/** The transactions that this clone has moved its refs to, newest first. */
export function reflogTransactions(repository: Repository, tips: Tips): Iterable<TransactionCommit> {
  return newestFirst(SIDES.filter((side) => tips[side]).map((side) => reflogOf(repository, side)));
}
