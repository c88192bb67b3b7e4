import { diff3Merge, type MergeRegion } from 'node-diff3';
import { CLOSES, OPENS, PARTS } from './conflicts.ts';

/** The diff's cost grows with the pairs of equal lines. Past this many, the stretch is kept whole from both sides. */
const MOST_EQUAL_PAIRS = 4_000_000;

function equalPairs(base: string[], sides: string[]): number {
  const counts = new Map<string, number>();
  for (const line of base) counts.set(line, (counts.get(line) ?? 0) + 1);
  return sides.reduce((pairs, line) => pairs + (counts.get(line) ?? 0), 0);
}

/** How many lines all versions share at the end that `position` counts from. */
function sharedLines(versions: string[][], position: (count: number) => number): number {
  const shortest = Math.min(...versions.map((lines) => lines.length));
  const agree = (at: number): boolean => versions.every((lines) => lines.at(at) === versions[0]!.at(at));
  let count = 0;
  while (count < shortest && agree(position(count))) count++;
  return count;
}

function regionsOf(versions: string[][]): MergeRegion<string>[] {
  const leading = sharedLines(versions, (count) => count);
  const rests = versions.map((lines) => lines.slice(leading));
  const trailing = sharedLines(rests, (count) => -1 - count);
  const [a = [], o = [], b = []] = rests.map((lines) => lines.slice(0, lines.length - trailing));
  const middle =
    equalPairs(o, [...a, ...b]) > MOST_EQUAL_PAIRS
      ? [{ conflict: { a, o, b, aIndex: 0, oIndex: 0, bIndex: 0 } }]
      : diff3Merge(a, o, b, { excludeFalseConflicts: true });
  return [{ ok: versions[0]!.slice(0, leading) }, ...middle, { ok: rests[0]!.slice(a.length) }];
}

/** Merges two edits of `base` by line. Where they overlap, both texts stay, between git's markers. */
export function mergeText(
  earlier: string,
  base: string,
  later: string,
): { text: string; conflicted: boolean } {
  if (earlier === later || later === base) return { text: earlier, conflicted: false };
  if (earlier === base) return { text: later, conflicted: false };

  const regions = regionsOf([earlier, base, later].map((text) => text.split('\n')));
  const lines = regions.flatMap(({ ok, conflict }) =>
    conflict ? [OPENS, ...conflict.a, PARTS, ...conflict.b, CLOSES] : ok,
  );
  return { text: lines.join('\n'), conflicted: regions.some((region) => region.conflict) };
}
