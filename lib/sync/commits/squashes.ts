/** Recognises a squash that lost the trailers of its commits, by the change that it makes. */
import { isAncestor, readBranches } from '../../git/branches.ts';
import { askGit, tryGit } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { addTo, unique } from '../../model/collections.ts';
import { awaitingLanding, type CommitAction, type CommitLink } from '../../model/commit-links.ts';
import { readSettings } from '../../store/local-state.ts';
import type { View } from '../../store/view.ts';
import { changeOf, type Commit, type Scan } from './scan.ts';

/** A longer pull is searched only this far back. */
const MOST_COMMITS = 300;

/** What a squash does to one task. */
export interface Squash {
  row: number;
  action: CommitAction;
}

/** Git's id of each change, given as `<commit>` or as `<commit> <base>`, by commit. */
function patchIds(repository: Repository, changes: string[]): Map<string, string> {
  const args = [
    'diff-tree',
    '--stdin',
    '-p',
    '-U0',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
    '--full-index',
  ];
  const patches = tryGit(repository, args, { input: `${changes.join('\n')}\n` }).stdout;
  const ids = tryGit(repository, ['patch-id', '--stable'], { input: patches }).stdout.toString();
  return new Map([...ids.matchAll(/^(\w+) (\w+)$/gm)].map(([, id, commit]) => [commit!, id!]));
}

/** The tips of the branches on which tasks wait to land, with those tasks. A branch may be gone, or only on the remote. */
function waitingBranches(view: View, { look, earlier }: Scan, landed: Set<string>): Map<string, Squash[]> {
  const { repository, index } = view;
  const byTip = new Map<string, Squash[]>();
  const rows = index.withMark('landing');
  const remote = rows.length === 0 ? [] : readBranches(repository, readSettings(repository).remote).remote;
  const places = [Object.entries(look.branches), remote, Object.entries(earlier.branches)].map(
    (branches) => new Map(branches),
  );
  for (const row of rows) {
    const { sha, branch, action } = awaitingLanding(view.status(row), index.task(row).commits)!;
    const tips = unique(
      places.flatMap((branches) => branches.get(branch ?? '') ?? []).filter((tip) => !landed.has(tip)),
    );
    if (!landed.has(sha))
      for (const tip of tips.length > 0 ? tips : [sha]) addTo(byTip, tip, { row, action });
  }
  return byTip;
}

/** For each commit that has just landed, the tasks whose waiting branch makes the same change. */
export function findSquashes(view: View, found: Scan): Map<string, Squash[]> {
  const { repository } = view;
  const squashes = new Map<string, Squash[]>();
  const landed = found.commits.filter(({ landedAt }) => landedAt !== undefined);
  const candidates = landed
    .filter(({ parents }) => parents.length === 1)
    .slice(-MOST_COMMITS)
    .map(({ sha }) => sha);
  if (candidates.length === 0) return squashes;

  const byTip = waitingBranches(view, found, new Set(landed.map(({ sha }) => sha)));
  const branchChanges = [...byTip.keys()].flatMap((tip) => {
    const base = askGit(repository, ['merge-base', tip, ...found.look.defaults]);
    return base === undefined || base === tip ? [] : [`${tip} ${base}`];
  });
  if (branchChanges.length === 0) return squashes;

  const commitByPatch = new Map([...patchIds(repository, candidates)].map(([sha, id]) => [id, sha]));
  for (const [tip, id] of patchIds(repository, branchChanges)) {
    for (const squash of commitByPatch.has(id) ? byTip.get(tip)! : [])
      addTo(squashes, commitByPatch.get(id)!, squash);
  }
  return squashes;
}

/** The tasks of the squashes that a commit is a rebased or reworded copy of. They have no trailer to carry along. */
export function copiedSquashes({ repository, index }: View, commit: Commit): Squash[] {
  const change = changeOf(commit);
  const isOriginal = ({ sha, subject, ...link }: CommitLink): boolean => {
    if (!link.inferred || link.change !== change || isAncestor(repository, sha, commit.sha)) return false;
    const [one, other] = commit.message.startsWith(subject)
      ? []
      : patchIds(repository, [sha, commit.sha]).values();
    return one === other;
  };
  return index.withInferredChange(change).flatMap((row) => {
    const original = index.isLive(row) ? index.task(row).commits.find(isOriginal) : undefined;
    return original ? [{ row, action: original.action }] : [];
  });
}
