import { git } from '../git/process.ts';
import { worktreeName, type Repository } from '../git/repository.ts';
import { parseMessage, type TransactionInfo } from './commit-message.ts';
import { TASKS_REF } from './layout.ts';

const FIELDS = ['%H', '%P', '%an', '%ae', '%at', '%gs', '%B'];
const REFLOG_PAGE = 50;

export interface TransactionCommit extends TransactionInfo {
  commit: string;
  parent: string | undefined;
  author: string;
  email: string;
  time: string;
}

/** Marks a reflog entry as made by hand in this worktree. The reflog never leaves the clone. */
export function reflogMark(repository: Repository): string {
  return ` (in ${worktreeName(repository)})`;
}

/** Runs `git log`, unswayed by the user's settings for it. A commit that is no transaction has no `transaction`. */
function log(
  repository: Repository,
  args: string[],
): { reflog: string; transaction: TransactionCommit | undefined }[] {
  const neutral = ['--no-show-signature', '--no-notes', '--no-mailmap', '--no-color', '--encoding=UTF-8'];
  const output = git(repository, ['log', '-z', ...neutral, `--format=${FIELDS.join('%n')}`, ...args, '--']);
  return output
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const [commit = '', parents = '', author = '', email = '', seconds, reflog = '', ...message] =
        record.split('\n');
      const info = parseMessage(message.join('\n'));
      const time = new Date(Math.min(Number(seconds) * 1000, 8e15)).toISOString();
      return {
        reflog,
        transaction: info && {
          ...info,
          commit,
          parent: parents.split(' ')[0] || undefined,
          author,
          email,
          time,
        },
      };
    });
}

/** The transactions that `git log` lists for these arguments, newest first. */
export function listTransactions(repository: Repository, args: string[]): TransactionCommit[] {
  return log(repository, ['--no-merges', '--date-order', ...args]).flatMap(
    ({ transaction }) => transaction ?? [],
  );
}

/** The transactions whose id starts with a prefix. */
export function transactionsWithId(repository: Repository, prefix: string): TransactionCommit[] {
  if (!/^[\da-f]{6,12}$/.test(prefix)) return [];
  const most = prefix.length === 12 ? 1 : 2;
  return listTransactions(repository, [
    '--basic-regexp',
    `--grep=^Transaction: ${prefix}`,
    `--max-count=${most}`,
    TASKS_REF,
  ]);
}

/** The transactions that this clone has moved its ref to, newest first. */
export function* reflogTransactions(
  repository: Repository,
): Generator<TransactionCommit & { isFromHere: boolean }> {
  for (let skip = 0, size = REFLOG_PAGE; ; skip += size, size *= 4) {
    const page = log(repository, ['--walk-reflogs', `--skip=${skip}`, `--max-count=${size}`, TASKS_REF]);
    for (const { reflog, transaction } of page) {
      if (transaction) yield { ...transaction, isFromHere: reflog.endsWith(reflogMark(repository)) };
    }
    if (page.length < size) return;
  }
}
