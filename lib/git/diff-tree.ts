import type { Objects } from './objects.ts';
import { gitBytes } from './process.ts';
import type { Entry } from './tree.ts';

export interface FileDifference {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

export function entryOf(mode: string, oid: string): Entry | undefined {
  return mode === '000000' ? undefined : { mode, oid };
}

/** A sync asks for the same difference for the index, the notes and its report. Commits never change, so it may be kept. */
let latest: { key: string; differences: readonly FileDifference[] } | undefined;
const MOST_KEPT = 5000;

/** The files that differ between two commits; an undefined commit has no files. Equal subtrees are never read. */
export function diffTrees(
  objects: Objects,
  from: string | undefined,
  to: string | undefined,
): readonly FileDifference[] {
  const key = `${from} ${to}`;
  if (latest?.key === key) return latest.differences;
  const args = [
    '--no-replace-objects',
    'diff-tree',
    '-r',
    '-z',
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--ignore-submodules=none',
  ];
  const trees = [from ?? objects.emptyTree, to ?? objects.emptyTree];
  const parts = gitBytes(objects.repository, [...args, ...trees, '--'])
    .toString('latin1')
    .split('\0');
  const differences: FileDifference[] = [];
  for (let at = 0; at + 1 < parts.length; at += 2) {
    const [oldMode, newMode, oldOid, newOid] = parts[at]!.slice(1).split(' ');
    differences.push({
      path: parts[at + 1]!,
      before: entryOf(oldMode!, oldOid!),
      after: entryOf(newMode!, newOid!),
    });
  }
  if (differences.length <= MOST_KEPT) latest = { key, differences };
  return differences;
}
