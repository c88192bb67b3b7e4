import { diffArrays } from 'diff';
import { longStretches, type Lines } from './lines.ts';

/** Lines `oldAt` up to `oldEnd`, counted from 0, became lines `newAt` up to `newEnd`. */
export type Edit = [oldAt: number, oldEnd: number, newAt: number, newEnd: number];

/** A stretch that differs by more lines than this counts as rewritten. Unlike a timeout, it gives every machine one answer. */
const LONGEST_SEARCH = 400;

/** So many lines alike are taken to be unchanged without a look at the rest. */
const SURE_STRETCH = 16;

/** Adds an edit to a list in order, joined with the last if they touch. */
export function addEdit(edits: Edit[], edit: Edit): void {
  const last = edits.at(-1);
  if (last?.[1] === edit[0] && last[3] === edit[2]) [last[1], last[3]] = [edit[1], edit[3]];
  else edits.push(edit);
}

function withoutCommonEnds(before: readonly string[], after: readonly string[], span: Edit): Edit {
  let [oldAt, oldEnd, newAt, newEnd] = span;
  while (oldAt < oldEnd && newAt < newEnd && before[oldAt] === after[newAt])
    [oldAt, newAt] = [oldAt + 1, newAt + 1];
  while (oldAt < oldEnd && newAt < newEnd && before[oldEnd - 1] === after[newEnd - 1])
    [oldEnd, newEnd] = [oldEnd - 1, newEnd - 1];
  return [oldAt, oldEnd, newAt, newEnd];
}

function placesOfUniqueLines(lines: readonly string[], from: number, to: number): Map<string, number> {
  const places = new Map<string, number>();
  for (let at = from; at < to; at++) places.set(lines[at]!, places.has(lines[at]!) ? -1 : at);
  return places;
}

interface Pin {
  oldAt: number;
  newAt: number;
  previous: Pin | undefined;
}

/** The longest sequence of lines that each side has once, and in the same order. */
function pinsIn(before: readonly string[], after: readonly string[], span: Edit): Pin[] {
  const inNew = placesOfUniqueLines(after, span[2], span[3]);
  const piles: Pin[] = [];
  for (const [line, oldAt] of placesOfUniqueLines(before, span[0], span[1])) {
    const newAt = inNew.get(line) ?? -1;
    if (oldAt < 0 || newAt < 0) continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (piles[middle]!.newAt < newAt) low = middle + 1;
      else high = middle;
    }
    piles[low] = { oldAt, newAt, previous: piles[low - 1] };
  }
  const pins: Pin[] = [];
  for (let pin = piles.at(-1); pin; pin = pin.previous) pins.push(pin);
  return pins.toReversed();
}

/** The edits between two short sequences, or undefined if it takes more than `most` insertions and removals. */
function shortestEdits(before: string[], after: string[], most: number): Edit[] | undefined {
  const parts = diffArrays(before, after, { maxEditLength: most });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of parts) {
    const [oldEnd, newEnd] = [oldAt + (added ? 0 : count), newAt + (removed ? 0 : count)];
    if (added || removed) addEdit(edits, [oldAt, oldEnd, newAt, newEnd]);
    [oldAt, newAt] = [oldEnd, newEnd];
  }
  return edits;
}

/** The diff library's time grows with the square of the difference, so it gets only the stretches between pins. */
function editsBetween(before: readonly string[], after: readonly string[]): Edit[] {
  const whole = withoutCommonEnds(before, after, [0, before.length, 0, after.length]);
  const edits: Edit[] = [];
  let [nextOld, nextNew] = [whole[0], whole[2]];
  for (const pin of [...pinsIn(before, after, whole), { oldAt: whole[1], newAt: whole[3] }]) {
    const span = withoutCommonEnds(before, after, [nextOld, pin.oldAt, nextNew, pin.newAt]);
    const [oldAt, oldEnd, newAt, newEnd] = span;
    [nextOld, nextNew] = [pin.oldAt + 1, pin.newAt + 1];
    if (oldAt === oldEnd && newAt === newEnd) continue;
    const [removed, added] = [before.slice(oldAt, oldEnd), after.slice(newAt, newEnd)];
    const isAdded = new Set(added);
    const inner = removed.some((line) => isAdded.has(line)) && shortestEdits(removed, added, LONGEST_SEARCH);
    if (!inner) edits.push(span);
    else for (const [a, b, c, d] of inner) edits.push([oldAt + a, oldAt + b, newAt + c, newAt + d]);
  }
  return edits;
}

export function diffLines(before: Lines, after: Lines): Edit[] {
  const edits: Edit[] = [];
  let [oldAt, newAt] = [0, 0];
  for (const stretch of [
    ...longStretches(before, after, SURE_STRETCH),
    { old: before.length, new: after.length, length: 0 },
  ]) {
    if (oldAt < stretch.old && newAt < stretch.new) {
      for (const [a, b, c, d] of editsBetween(
        before.slice(oldAt, stretch.old),
        after.slice(newAt, stretch.new),
      ))
        edits.push([oldAt + a, oldAt + b, newAt + c, newAt + d]);
    } else if (oldAt < stretch.old || newAt < stretch.new)
      edits.push([oldAt, stretch.old, newAt, stretch.new]);
    [oldAt, newAt] = [stretch.old + stretch.length, stretch.new + stretch.length];
  }
  return edits;
}

export function countLines(edits: readonly Edit[]): { added: number; removed: number } {
  return {
    added: edits.reduce((sum, edit) => sum + edit[3] - edit[2], 0),
    removed: edits.reduce((sum, edit) => sum + edit[1] - edit[0], 0),
  };
}
