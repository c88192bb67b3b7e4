/** What the author changed from one revision to a later one, without what a rebase brought in. */
import { diffLines } from '../model/diff/edits.ts';
import type { Lines } from '../model/diff/lines.ts';
import { replayOnNewBase } from '../model/diff/rebase.ts';
import type { RevisionFile, Version } from '../model/review/manifest.ts';
import type { Code } from './code.ts';
import { originOf, pairFiles, type Pair } from './pairing.ts';

export interface Difference extends Pick<RevisionFile, 'old' | 'new' | 'copied' | 'edits'> {
  /** The earlier file as it would be on the later base. */
  before?: Lines;
  /** The author has settled a conflict with the base in it. */
  conflicted?: boolean;
}

export interface Interdiff {
  differences: Difference[];
  /** The files of the later revision that differ from the earlier one's at most by a rebase, each with that earlier file. */
  alike: [earlier: RevisionFile, later: RevisionFile][];
}

const isSame = (a: Version | null, b: Version | null): boolean =>
  a?.oid === b?.oid && a?.mode === b?.mode && a?.path === b?.path;

const isText = (version: Version | null): boolean => version?.kind === 'text';

/** Whether both the author and the base have changed the file's content. */
function isContested({ earlier, later, sameOrigin }: Pair): boolean {
  return sameOrigin && earlier!.old!.oid !== later!.old!.oid && earlier!.old!.oid !== earlier!.new?.oid;
}

const canReplay = (pair: Pair): boolean =>
  isContested(pair) && [pair.earlier!.old, pair.earlier!.new, pair.later!.old].every(isText);

/** The earlier head, with whatever the author had left alone taken from the later base. */
function expectedVersion({ earlier, later, sameOrigin }: Pair): Version | null {
  const [base, head, newBase] = [earlier!.old, earlier!.new, later?.old];
  if (!sameOrigin || !base || !head || !newBase) return head;
  return {
    ...(base.oid === head.oid ? newBase : head),
    path: (base.path === head.path ? newBase : head).path,
    mode: (base.mode === head.mode ? newBase : head).mode,
  };
}

/** The earlier version of a file, and the later one. */
function endsOf(pair: Pair): [old: Version | null, now: Version | null] {
  return [expectedVersion(pair), pair.later ? pair.later.new : originOf(pair.earlier)];
}

function differenceOf(from: Code, to: Code, pair: Pair, withEdits: boolean): Difference | undefined {
  const { earlier, later, dropped } = pair;
  if (!earlier) return later;
  // The base has gained the file that the author was adding, or has lost the one that they were changing.
  if (dropped && later && (originOf(earlier) === null) !== (later.new === null)) return undefined;

  const [old, now] = endsOf(pair);
  const after = to.lines(now);
  const { lines: before, conflicted } = canReplay(pair)
    ? replayOnNewBase({
        base: from.lines(earlier.old),
        head: from.lines(earlier.new),
        edits: earlier.edits,
        newBase: to.lines(later!.old),
        newHead: after,
      })
    : // Or the author has added a file, and so has the base.
      {
        lines: from.lines(old),
        conflicted: isContested(pair)
          ? !dropped
          : !originOf(earlier) && later?.old?.path === earlier.new?.path && isSame(old, now),
      };
  const isUnchanged = canReplay(pair)
    ? before.text === after.text && old?.path === now?.path && old?.mode === now?.mode
    : isSame(old, now);
  if (isUnchanged && !conflicted) return undefined;
  const edits =
    withEdits && !isUnchanged && [old, now].every((version) => version === null || isText(version))
      ? diffLines(before, after)
      : [];
  return old || now ? { old, new: now, copied: false, edits, before, conflicted } : { ...later!, conflicted };
}

/** A rename takes a file away that no pair may speak of: the one revision has it gone, and the other has it. */
function sourceDifferences(from: Code, to: Code, pairs: Pair[]): Difference[] {
  const [earlierPaths, laterPaths] = [from, to].map(
    ({ manifest }) => new Set(manifest.files.flatMap((file) => [originOf(file)?.path, file.new?.path])),
  );
  const untouched = new Map(to.manifest.untouched.map(({ path, version }) => [path, version]));
  return pairs.flatMap(({ earlier, later, sameOrigin }) => {
    if (!earlier || !later || sameOrigin) return [];
    const [was, is] = [originOf(earlier), originOf(later)];
    const restored =
      was && !laterPaths!.has(was.path) ? (untouched.has(was.path) ? untouched.get(was.path)! : was) : null;
    const taken = is && is.path !== later.new?.path && !earlierPaths!.has(is.path) ? is : null;
    return [restored && { old: null, new: restored }, taken && { old: taken, new: null }].flatMap((ends) =>
      ends ? [{ ...ends, copied: false, edits: [] }] : [],
    );
  });
}

/** Without edits it says only which files differ, and reads few of them. */
export async function interdiff(from: Code, to: Code, withEdits = true): Promise<Interdiff> {
  const [earlierSources, laterSources] = [from, to].map(
    ({ manifest }) => new Set(manifest.files.flatMap((file) => (file.new && originOf(file)?.path) ?? [])),
  );
  // One revision may have as a rename what the other has as a deletion and an addition.
  const pairs = (await pairFiles(from, to)).filter(({ earlier, later }) => {
    const [lone, sources] = earlier ? [later ? undefined : earlier, laterSources!] : [later, earlierSources!];
    return !lone || lone.new !== null || !sources.has(lone.old!.path);
  });
  const sources = sourceDifferences(from, to, pairs);
  const needed = pairs.filter(
    (pair) => pair.earlier && (canReplay(pair) || (withEdits && !isSame(...endsOf(pair)))),
  );
  const versions = (pair: Pair, file: RevisionFile | undefined): (Version | null | undefined)[] => [
    file?.new,
    pair.earlier!.old?.oid === pair.later?.old?.oid && pair.earlier!.new?.oid !== pair.earlier!.old?.oid
      ? null
      : file?.old,
  ];
  await from.load([
    ...needed.flatMap((pair) => versions(pair, pair.earlier)),
    ...sources.map((source) => source.new),
  ]);
  await to.load([
    ...needed.flatMap((pair) => versions(pair, pair.later)),
    ...sources.flatMap((source) => [source.old, source.new]),
  ]);

  const differences = pairs.map((pair) => differenceOf(from, to, pair, withEdits));
  for (const source of sources) source.edits = diffLines(to.lines(source.old), to.lines(source.new));
  const isAlike = ({ earlier, later, dropped, sameOrigin }: Pair, at: number): boolean =>
    !differences[at] && !dropped && (sameOrigin || (originOf(earlier) ?? originOf(later)) === null);
  return {
    differences: [...differences.filter((difference) => difference !== undefined), ...sources],
    alike: pairs.filter(isAlike).map(({ earlier, later }) => [earlier!, later!]),
  };
}
