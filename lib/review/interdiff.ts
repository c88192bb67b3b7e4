/** What the author changed from one revision to a later one, without what a rebase brought in. */
import { diffLines } from '../model/diff/edits.ts';
import type { Comparison } from '../model/diff/hunks.ts';
import { replayOnNewBase } from '../model/diff/rebase.ts';
import type { RevisionFile, Version } from '../model/review/manifest.ts';
import type { Code } from './code.ts';
import { originOf, pairFiles, type Pair } from './pairing.ts';

/** `before` is the earlier file as it would be on the later base. */
export type Difference = Pick<RevisionFile, 'old' | 'new' | 'copied' | 'edits'> &
  Partial<Pick<Comparison, 'before'>>;

const isSame = (a: Version | null, b: Version | null): boolean =>
  a?.oid === b?.oid && a?.mode === b?.mode && a?.path === b?.path;

const isText = (version: Version | null): boolean => version?.kind === 'text';

function isRebased({ earlier, later }: Pair): boolean {
  return earlier !== undefined && later !== undefined && originOf(earlier)?.oid !== originOf(later)?.oid;
}

function canReplay(pair: Pair): boolean {
  return isRebased(pair) && [originOf(pair.earlier), pair.earlier!.new, originOf(pair.later)].every(isText);
}

/** The earlier head, with whatever the author had left alone taken from the later base. */
function expectedVersion(earlier: RevisionFile, later: RevisionFile | undefined): Version | null {
  const [base, head, newBase] = [originOf(earlier), earlier.new, originOf(later)];
  if (!base || !head || !newBase) return head;
  return {
    ...(base.oid === head.oid ? newBase : head),
    path: (base.path === head.path ? newBase : head).path,
    mode: (base.mode === head.mode ? newBase : head).mode,
  };
}

function differenceOf(from: Code, to: Code, pair: Pair): Difference | undefined {
  const { earlier, later, dropped } = pair;
  if (!earlier) return later;
  // The base has gained the file that the author was adding, or has lost the one that they were changing.
  if (dropped && later && (originOf(earlier) === null) !== (later.new === null)) return undefined;

  const [old, now] = [expectedVersion(earlier, later), later ? later.new : originOf(earlier)];
  if (!canReplay(pair) && isSame(old, now)) return undefined;
  const after = to.lines(now);
  const before = canReplay(pair)
    ? replayOnNewBase({
        base: from.lines(earlier.old),
        head: from.lines(earlier.new),
        edits: earlier.edits,
        newBase: to.lines(later!.old),
        newHead: after,
      })
    : from.lines(old);
  const areTexts = [old, now].every((version) => version === null || isText(version));
  const edits = areTexts ? diffLines(before, after) : [];
  if (areTexts && edits.length === 0 && old?.path === now?.path && old?.mode === now?.mode) return undefined;
  return { old, new: now, copied: false, edits, before };
}

async function compare(from: Code, to: Code, pairs: Pair[]): Promise<(Difference | undefined)[]> {
  const needed = pairs.filter(
    (pair) =>
      pair.earlier && (isRebased(pair) || !isSame(pair.earlier.new, pair.later?.new ?? null) || pair.dropped),
  );
  const versions = (pair: Pair, file: RevisionFile | undefined): (Version | null | undefined)[] => [
    file?.new,
    isRebased(pair) || !pair.later ? file?.old : null,
  ];
  await from.load(needed.flatMap((pair) => versions(pair, pair.earlier)));
  await to.load(needed.flatMap((pair) => versions(pair, pair.later)));
  return pairs.map((pair) => differenceOf(from, to, pair));
}

export async function interdiff(from: Code, to: Code): Promise<Difference[]> {
  const [earlierSources, laterSources] = [from, to].map(
    ({ manifest }) => new Set(manifest.files.flatMap((file) => (file.new && originOf(file)?.path) ?? [])),
  );
  // One revision may have as a rename what the other has as a deletion and an addition.
  const pairs = (await pairFiles(from, to)).filter(({ earlier, later }) => {
    const [lone, sources] = earlier ? [later ? undefined : earlier, laterSources!] : [later, earlierSources!];
    return !lone || lone.new !== null || !sources.has(lone.old!.path);
  });
  return (await compare(from, to, pairs)).filter((difference) => difference !== undefined);
}

/** The files of a later revision that differ from an earlier one's at most by a rebase, each with that earlier file. */
export async function onlyRebased(
  from: Code,
  to: Code,
): Promise<[earlier: RevisionFile, later: RevisionFile][]> {
  const pairs = (await pairFiles(from, to)).filter((pair) => {
    const { earlier, later, dropped } = pair;
    if (!earlier || !later || dropped) return false;
    const base = originOf(earlier);
    // A file whose base has changed, and that cannot be merged, has had a conflict settled.
    return isRebased(pair)
      ? canReplay(pair) || (base && base.oid === earlier.new?.oid)
      : earlier.new?.oid === later.new?.oid;
  });
  const differences = await compare(from, to, pairs);
  return pairs.filter((_, at) => !differences[at]).map(({ earlier, later }) => [earlier!, later!]);
}
