/** Finds the two commits between which a task's change lies. */
import { readBranches, resolveCommit, type Branches } from '../git/branches.ts';
import { askGit } from '../git/process.ts';
import { currentBranch } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { NexusError } from '../model/errors.ts';
import type { RevisionFacts } from '../model/review/log.ts';
import { readSettings } from '../store/local-state.ts';

export interface Wanted {
  id: string;
  /** The branch that the task was started on. */
  branch: string | null;
  base?: string | undefined;
  head?: string | undefined;
  uncommitted: boolean;
}

export interface Ends extends Pick<RevisionFacts, 'base' | 'head' | 'onto' | 'branch'> {
  isCheckedOut: boolean;
}

function commitNamed(repository: Repository, role: 'base' | 'head', typed: string): string {
  const commit = resolveCommit(repository, typed);
  if (commit) return commit;
  throw typed === 'HEAD'
    ? new NexusError('empty_change', 'this branch has no commit yet', 'Commit first.')
    : new NexusError(
        'unknown_revision',
        `the ${role} '${typed}' is not a branch, a tag or a commit`,
        'Run `git branch --all` to see the branches, or `git fetch` if it is new.',
      );
}

/** The task's own branch comes before the checked-out one, whose code may be another task's. */
function headOf(
  repository: Repository,
  wanted: Wanted,
  { local, defaultName }: Branches,
): Omit<Ends, 'base' | 'onto'> {
  const current = currentBranch(repository) ?? null;
  const own =
    wanted.branch !== null && wanted.branch !== defaultName && local.has(wanted.branch)
      ? wanted.branch
      : null;
  const name = wanted.head ?? own ?? 'HEAD';
  const branch = name === 'HEAD' ? current : local.has(name) ? name : null;
  const isCheckedOut = name === 'HEAD' || (branch !== null && branch === current);
  if (wanted.uncommitted && !isCheckedOut) {
    throw new NexusError(
      'no_branch',
      `${wanted.head ?? `the branch of ${wanted.id}, ${name},`} is not checked out here, so the uncommitted work is not part of it`,
      'Run this where it is checked out, or add --head HEAD to record what is here.',
    );
  }
  const head = wanted.uncommitted ? undefined : local.get(branch ?? '');
  return {
    head: head ?? commitNamed(repository, 'head', isCheckedOut ? 'HEAD' : name),
    branch,
    isCheckedOut,
  };
}

/** The remote's HEAD. Without one, the default branch both here and there, of which git takes the nearer. */
function defaultBases(
  branches: Branches,
  remote: string,
  branch: string | null,
): { onto: string; commits: string[] } {
  const { defaultName: name, isRemoteHead } = branches;
  if (name === undefined)
    throw new NexusError(
      'unknown_revision',
      'there is no origin/HEAD, main or master to compare with',
      'Name the base with --base REF.',
    );
  const [theirs, ours] = [branches.remote.get(name), branches.local.get(name)];
  if (theirs && (isRemoteHead || !ours || branch === name))
    return { onto: `${remote}/${name}`, commits: [theirs] };
  return { onto: name, commits: [ours!, theirs ?? []].flat() };
}

export function endsOf(repository: Repository, wanted: Wanted): Ends {
  if (repository.standalone)
    throw new NexusError(
      'not_a_repository',
      'a standalone folder has no code to review',
      'Reviews need a git repository.',
    );
  const { remote } = readSettings(repository);
  const branches = readBranches(repository, remote);
  const tip = headOf(repository, wanted, branches);
  const { onto, commits } =
    wanted.base === undefined
      ? defaultBases(branches, remote ?? 'origin', tip.branch)
      : { onto: wanted.base, commits: [commitNamed(repository, 'base', wanted.base)] };
  const base = askGit(repository, ['merge-base', tip.head, ...commits]);
  if (base) return { ...tip, base, onto };
  throw new NexusError(
    'unknown_revision',
    `${tip.branch ?? tip.head.slice(0, 12)} and ${onto} have no commit in common`,
    'Name another base with --base REF. In a shallow clone, run `git fetch --unshallow` first.',
  );
}
