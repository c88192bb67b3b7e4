/** Compares two trees of the user's code. No setting of theirs changes the result. */
import parseDiff from 'parse-diff';
import { addEdit, type Edit } from '../model/diff/edits.ts';
import { entryOf } from './diff-tree.ts';
import { git, gitBytes, gitOutput, type Place } from './process.ts';
import type { Entry } from './tree.ts';

export interface PathEntry extends Entry {
  path: string;
}

export interface ChangedFile {
  old: PathEntry | undefined;
  new: PathEntry | undefined;
  copied: boolean;
}

const DIFF_TREE = [
  '-c',
  'diff.suppressBlankEmpty=false',
  '--no-replace-objects',
  'diff-tree',
  '-r',
  '--no-abbrev',
  '--ignore-submodules=none',
  '-l2000',
];
const PATCH = [
  '-p',
  '-U1',
  '--full-index',
  '--diff-algorithm=myers',
  '--indent-heuristic',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
];

function rawDiff(place: Place, args: string[]): ChangedFile[] {
  const parts = gitBytes(place, [...DIFF_TREE, '-z', '--raw', ...args, '--'])
    .toString()
    .split('\0');
  const files: ChangedFile[] = [];
  for (let at = 0; at + 1 < parts.length;) {
    const [oldMode, newMode, oldOid, newOid, status] = parts[at++]!.slice(1).split(' ');
    const oldPath = parts[at++]!;
    const newPath = /^[RC]/.test(status!) ? parts[at++]! : oldPath;
    const [before, after] = [entryOf(oldMode!, oldOid!), entryOf(newMode!, newOid!)];
    files.push({
      old: before && { path: oldPath, ...before },
      new: after && { path: newPath, ...after },
      copied: status!.startsWith('C'),
    });
  }
  return files;
}

/** Finds edited copies of changed files, and exact copies of any. Looking for edited copies of any would read the whole repository. */
export function changedFiles(place: Place, base: string, head: string): ChangedFile[] {
  const files = rawDiff(place, ['-C', base, head]);
  if (files.every((file) => file.old)) return files;
  const copies = rawDiff(place, ['-C100%', '--find-copies-harder', '--diff-filter=C', base, head]);
  const byPath = new Map(copies.map((copy) => [copy.new!.path, copy]));
  return files.map((file) => (file.old ? file : (byPath.get(file.new!.path) ?? file)));
}

function editsOf({ chunks }: parseDiff.File): Edit[] {
  const edits: Edit[] = [];
  for (const { oldStart, oldLines, newStart, newLines, changes } of chunks) {
    let [oldAt, newAt] = [oldStart - Math.min(oldLines, 1), newStart - Math.min(newLines, 1)];
    for (const { type, content } of changes) {
      // parse-diff reports "\ No newline at end of file" as one more line.
      if (content.startsWith('\\')) continue;
      const edit: Edit = [oldAt, type === 'add' ? oldAt : ++oldAt, newAt, type === 'del' ? newAt : ++newAt];
      if (type !== 'normal') addEdit(edits, edit);
    }
  }
  return edits;
}

/**
 * The edits in each file that both trees have, by `<old id>..<new id>`, which unlike a path needs no unquoting.
 * A file that git takes to be binary has none, and nor has one of more than `mostBytes`.
 */
export async function editsByObjects(
  place: Place,
  base: string,
  head: string,
  mostBytes: number,
): Promise<Map<string, Edit[]>> {
  const args = [
    '-c',
    `core.bigFileThreshold=${mostBytes}`,
    ...DIFF_TREE,
    ...PATCH,
    '-C',
    '--diff-filter=MRC',
    base,
    head,
    '--',
  ];
  const patch = await gitOutput(place, args, { GIT_DIFF_OPTS: undefined });
  const files = parseDiff(patch.toString('latin1')).filter(({ index, chunks }) => index && chunks.length > 0);
  return new Map(files.map((file) => [file.index![0]!, editsOf(file)]));
}

/** The size of each object that git has. */
export function sizesOf(place: Place, oids: readonly string[]): Map<string, number> {
  if (oids.length === 0) return new Map();
  const lines = git(
    place,
    ['--no-replace-objects', 'cat-file', '--batch-check=%(objectsize)'],
    `${oids.join('\n')}\n`,
  ).split('\n');
  return new Map(oids.map((oid, at) => [oid, Number(lines[at]) || 0]));
}
