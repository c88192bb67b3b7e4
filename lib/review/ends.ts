/** Finds the two commits between which a task's change lies. */
import { isAncestor, readBranches, resolveCommit, type Branches } from '../git/branches.ts';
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
  /** Another task, and not this one, was started on the checked-out branch. */
  isOthersBranch: boolean;
  previous: Pick<RevisionFacts, 'stacked' | 'onto'> | undefined;
  base?: string | undefined;
  head?: string | undefined;
  uncommitted: boolean;
}

export interface Ends extends Pick<RevisionFacts, 'base' | 'head' | 'onto' | 'branch' | 'stacked'> {
  isCheckedOut: boolean;
  /** What the base is taken from: nothing for the default branch, or else another branch's name or a commit. */
  footing: string;
}

type Head = Pick<Ends, 'head' | 'branch' | 'isCheckedOut'>;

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
function headOf(repository: Repository, wanted: Wanted, { local, remote, defaultName }: Branches): Head {
  const current = currentBranch(repository) ?? null;
  const own = wanted.branch === defaultName ? null : wanted.branch;
  const isElsewhere =
    own !== null && (local.has(own) || wanted.isOthersBranch || (current === defaultName && remote.has(own)));
  const name = wanted.head ?? (isElsewhere ? own : 'HEAD');
  const isCheckedOut = name === 'HEAD' || name === current;
  const known = local.get(name) ?? (wanted.head === undefined ? remote.get(name) : undefined);
  if (!isCheckedOut && (wanted.uncommitted || (wanted.head === undefined && !known))) {
    throw new NexusError(
      'no_branch',
      `${wanted.head ?? `the branch of ${wanted.id}, ${name},`} is not checked out here`,
      'Run this where it is, or add --head HEAD to record what is here.',
    );
  }
  if (isCheckedOut) return { head: commitNamed(repository, 'head', 'HEAD'), branch: current, isCheckedOut };
  return { head: known ?? commitNamed(repository, 'head', name), branch: known ? name : null, isCheckedOut };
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

function mergeBase(repository: Repository, { head, branch }: Head, onto: string, commits: string[]): string {
  const base = askGit(repository, ['merge-base', head, ...commits]);
  if (base) return base;
  throw new NexusError(
    'unknown_revision',
    `${branch ?? head.slice(0, 12)} and ${onto} have no commit in common`,
    'Name another base with --base REF. In a shallow clone, run `git fetch --unshallow` first.',
  );
}

export function endsOf(repository: Repository, wanted: Wanted): Ends {
  if (repository.standalone)
    throw new NexusError(
      'not_a_repository',
      'a standalone folder has no code to review',
      'Reviews need a git repository.',
    );
  const remote = readSettings(repository).remote ?? 'origin';
  const branches = readBranches(repository, remote);
  const tip = headOf(repository, wanted, branches);
  const shortName = (name: string): string =>
    name.startsWith(`${remote}/`) ? name.slice(remote.length + 1) : name;
  const tipsOf = (name: string): string[] =>
    [branches.local, branches.remote].flatMap((tips) => tips.get(shortName(name)) ?? []);

  if (wanted.base !== undefined) {
    const [onto, isBranch] = [wanted.base, tipsOf(wanted.base).length > 0];
    const base = mergeBase(repository, tip, onto, [commitNamed(repository, 'base', onto)]);
    const stacked = isBranch && shortName(onto) !== branches.defaultName;
    return { ...tip, base, onto, stacked, footing: stacked ? shortName(onto) : isBranch ? '' : base };
  }
  const { onto, commits } = defaultBases(branches, remote, tip.branch);
  const base = mergeBase(repository, tip, onto, commits);
  // A change stays on the branch that it was stacked on, until that lands or is gone.
  const lower = wanted.previous?.stacked ? wanted.previous.onto : '';
  const nearer =
    tipsOf(lower).length > 0 ? askGit(repository, ['merge-base', tip.head, ...tipsOf(lower)]) : undefined;
  return nearer && nearer !== tip.head && !isAncestor(repository, nearer, base)
    ? { ...tip, base: nearer, onto: lower, stacked: true, footing: shortName(lower) }
    : { ...tip, base, onto, stacked: false, footing: '' };
}
