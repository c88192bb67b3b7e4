/** Recognises a squash that lost the trailers of its commits, by the change that it makes. */
import { askGit, tryGit } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { addTo } from '../../model/collections.ts';
import { pendingClosers } from '../../model/commit-links.ts';
import { isOpen } from '../../model/vocabulary.ts';
import type { View } from '../../store/view.ts';
import type { Scan } from './scan.ts';

/** A longer pull is searched only this far back. */
const MOST_COMMITS = 300;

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

/** For each commit that has just landed, the tasks whose closing branch makes the same change. */
export function findSquashes(view: View, { commits, look, earlier }: Scan): Map<string, number[]> {
  const { repository, index } = view;
  const squashes = new Map<string, number[]>();
  const landed = commits.filter(({ landedAt }) => landedAt !== undefined);
  const candidates = landed
    .filter(({ parents }) => parents.length === 1)
    .slice(-MOST_COMMITS)
    .map(({ sha }) => sha);
  if (candidates.length === 0) return squashes;

  const landedShas = new Set(landed.map(({ sha }) => sha));
  const rowsByTip = new Map<string, number[]>();
  for (const row of index.withMark('closing').filter((one) => isOpen(view.status(one)))) {
    const { sha, branch } = pendingClosers(index.task(row).commits).at(-1)!;
    const tips = [look, earlier].flatMap(({ branches }) =>
      branch !== null && Object.hasOwn(branches, branch) ? [branches[branch]!] : [],
    );
    if (!landedShas.has(sha)) addTo(rowsByTip, tips.find((tip) => !landedShas.has(tip)) ?? sha, row);
  }
  const branchChanges = [...rowsByTip.keys()].flatMap((tip) => {
    const base = askGit(repository, ['merge-base', tip, ...look.defaults]);
    return base === undefined || base === tip ? [] : [`${tip} ${base}`];
  });
  if (branchChanges.length === 0) return squashes;

  const commitByPatch = new Map([...patchIds(repository, candidates)].map(([sha, id]) => [id, sha]));
  for (const [tip, id] of patchIds(repository, branchChanges)) {
    for (const row of commitByPatch.has(id) ? rowsByTip.get(tip)! : [])
      addTo(squashes, commitByPatch.get(id)!, row);
  }
  return squashes;
}
