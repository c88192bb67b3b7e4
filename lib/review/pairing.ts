/** Works out which file of a later revision each file of an earlier one has become. */
import { addTo, groupBy } from '../model/collections.ts';
import { pathOf, type RevisionFile } from '../model/review/manifest.ts';
import type { Code } from './code.ts';

export interface Pair {
  earlier: RevisionFile | undefined;
  later: RevisionFile | undefined;
  /** The later revision does not change the file. `later`, if it is known, is the file in its base. */
  dropped: boolean;
  /** Both start from one file of the base, though the base may have changed or renamed it. */
  sameOrigin: boolean;
}

/** A line that more files have says nothing about which is which. */
const MOST_SHARERS = 20;

/** The file that a change starts from. A copy starts from none, as its source is still there. */
export const originOf = (file: RevisionFile | undefined): RevisionFile['old'] =>
  !file || file.copied ? null : file.old;

/** Pairs files that have at least half of their lines in common, the most alike first. A file that is as like one as another gets neither. */
async function alike(
  from: Code,
  to: Code,
  earlier: RevisionFile[],
  later: RevisionFile[],
): Promise<[RevisionFile, RevisionFile][]> {
  if (earlier.length === 0 || later.length === 0) return [];
  await Promise.all([from.load(earlier.map((file) => file.new)), to.load(later.map((file) => file.new))]);
  const textsOf = (code: Code, { new: version }: RevisionFile): Set<string> =>
    new Set(
      version!.kind === 'text'
        ? code
            .lines(version)
            .slice()
            .map((line) => line.trim())
        : [version!.oid],
    );
  const [holders, sizes] = [new Map<string, RevisionFile[]>(), new Map<RevisionFile, number>()];
  for (const file of later) {
    const texts = textsOf(to, file);
    sizes.set(file, texts.size);
    for (const text of texts) addTo(holders, text, file);
  }
  const scored = earlier.flatMap((file) => {
    const [texts, shared] = [textsOf(from, file), new Map<RevisionFile, number>()];
    for (const text of texts) {
      const sharers = holders.get(text) ?? [];
      if (sharers.length <= MOST_SHARERS)
        for (const other of sharers) shared.set(other, (shared.get(other) ?? 0) + 1);
    }
    const [best, second] = [...shared]
      .map(([other, count]) => ({ file, other, share: count / Math.max(texts.size, sizes.get(other)!) }))
      .toSorted((a, b) => b.share - a.share);
    return best && best.share !== second?.share ? [best] : [];
  });
  return scored
    .filter(({ share }) => share >= 0.5)
    .toSorted((a, b) => b.share - a.share)
    .map(({ file, other }) => [file, other]);
}

export async function pairFiles(from: Code, to: Code): Promise<Pair[]> {
  const untouched = new Map(
    to.manifest.untouched.map(({ path, version }) => [
      path,
      { old: version, new: version, copied: false, edits: [], change: '' },
    ]),
  );
  const listed = new Set(to.manifest.files);
  const earlier = new Set(from.manifest.files);
  const later = new Set<RevisionFile>([...listed, ...[...untouched.values()].filter((file) => file.new)]);
  const pairs: Pair[] = [];
  const pair = (a: RevisionFile, b: RevisionFile | undefined): void => {
    if (!b || !earlier.has(a) || !later.delete(b)) return;
    earlier.delete(a);
    const [was, is] = [originOf(a)?.path, originOf(b)?.path];
    const sameOrigin =
      was !== undefined && is !== undefined && (was === is || untouched.get(was)?.new === null);
    pairs.push({ earlier: a, later: b, dropped: !listed.has(b), sameOrigin });
  };

  // An added file whose content is now under one other name has been renamed, even if another file has taken its own.
  const added = (files: Set<RevisionFile>): Map<string, RevisionFile[]> =>
    groupBy(
      [...files].filter((file) => !originOf(file)),
      (file) => file.new!.oid,
    );
  const laterAdded = added(later);
  for (const [oid, [file, twin]] of added(earlier))
    if (!twin && laterAdded.get(oid)?.length === 1) pair(file!, laterAdded.get(oid)![0]);
  for (const keyOf of [pathOf, (file: RevisionFile) => originOf(file)?.path]) {
    const byKey = new Map([...later].map((file) => [keyOf(file), file]));
    byKey.delete(undefined);
    for (const file of earlier) pair(file, byKey.get(keyOf(file)));
  }
  const present = (files: Set<RevisionFile>): RevisionFile[] => [...files].filter((file) => file.new);
  for (const [a, b] of await alike(
    from,
    to,
    present(earlier),
    present(later).filter((file) => listed.has(file)),
  ))
    pair(a, b);
  return [
    ...pairs,
    ...[...earlier].map((file) => ({
      earlier: file,
      later: untouched.get(originOf(file)?.path ?? pathOf(file)),
      dropped: true,
      sameOrigin: false,
    })),
    ...[...later]
      .filter((file) => listed.has(file))
      .map((file) => ({ earlier: undefined, later: file, dropped: false, sameOrigin: false })),
  ];
}
