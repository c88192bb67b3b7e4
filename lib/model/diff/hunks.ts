import type { Edit } from './edits.ts';
import { changedWords, type Span } from './words.ts';

export interface DiffLine {
  /** Its number on each side, from 1. An added line has no old one, and a removed line no new one. */
  old: number | null;
  new: number | null;
  text: string;
  /** How it ends, if not in a plain line feed. */
  end?: 'crlf' | 'none';
  /** The words that differ from the line that it replaces, or that replaces it. */
  words?: Span[];
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: DiffLine[];
}

export interface Comparison {
  before: readonly string[];
  after: readonly string[];
  edits: readonly Edit[];
}

/** Lines `at` up to `end` of one side, counted from 0. */
export interface Stretch {
  side: 'old' | 'new';
  at: number;
  end: number;
}

export interface HunkOptions {
  context: number;
  /** Lines to show even where nothing changed, as they carry a comment. */
  kept: readonly Stretch[];
  /** Leaves out the changes that are not near a kept line. */
  onlyKept: boolean;
  words: boolean;
  /** Turns a line as it was compared into text. */
  decode: (line: string) => string;
}

/** Every line of both files in the order of a unified diff, as its place on each side; -1 where it has none. */
function rowsOf({ before, after, edits }: Comparison): Record<Stretch['side'], number[]> {
  const rows: Record<Stretch['side'], number[]> = { old: [], new: [] };
  const add = (oldAt: number, newAt: number): void => {
    rows.old.push(oldAt);
    rows.new.push(newAt);
  };
  let [nextOld, nextNew] = [0, 0];
  for (const [oldAt, oldEnd, , newEnd] of [
    ...edits,
    [before.length, before.length, 0, after.length] as const,
  ]) {
    while (nextOld < Math.min(oldAt, before.length) && nextNew < after.length) add(nextOld++, nextNew++);
    while (nextOld < Math.min(oldEnd, before.length)) add(nextOld++, -1);
    while (nextNew < Math.min(newEnd, after.length)) add(-1, nextNew++);
  }
  return rows;
}

function lineOf(raw: string, oldAt: number, newAt: number): DiffLine {
  const endLength = raw.endsWith('\r\n') ? 2 : raw.endsWith('\n') ? 1 : 0;
  const line: DiffLine = {
    old: oldAt < 0 ? null : oldAt + 1,
    new: newAt < 0 ? null : newAt + 1,
    text: raw.slice(0, raw.length - endLength),
  };
  if (endLength !== 1) line.end = endLength === 0 ? 'none' : 'crlf';
  return line;
}

/** Pairs each run of removed lines with the added lines after it, in order, and marks the words that differ. */
function markWords(lines: DiffLine[]): void {
  const removed: DiffLine[] = [];
  let paired = 0;
  for (const line of lines) {
    if (line.old !== null && (line.new !== null || paired > 0)) removed.length = paired = 0;
    if (line.new === null) removed.push(line);
    if (line.old !== null) continue;
    const earlier = removed[paired++];
    const words = earlier && changedWords(earlier.text, line.text);
    if (words) [earlier.words, line.words] = words;
  }
}

/** Groups the changed and the kept lines, each with its context. */
export function hunksOf(comparison: Comparison, options: HunkOptions): Hunk[] {
  const { context, kept, onlyKept, decode } = options;
  const rows = rowsOf(comparison);
  const isKept = {
    old: new Uint8Array(comparison.before.length),
    new: new Uint8Array(comparison.after.length),
  };
  for (const { side, at, end } of kept) isKept[side].fill(1, at, end);

  const spans: Span[] = [];
  for (let row = 0; row < rows.old.length; row++) {
    const oldAt = rows.old[row]!;
    const newAt = rows.new[row]!;
    const isChanged = oldAt < 0 || newAt < 0;
    if (!((isChanged && !onlyKept) || (oldAt >= 0 && isKept.old[oldAt]) || (newAt >= 0 && isKept.new[newAt])))
      continue;
    const last = spans.at(-1);
    if (last && row - context <= last[1]) last[1] = row + context + 1;
    else spans.push([Math.max(0, row - context), row + context + 1]);
  }

  let [row, oldCount, newCount] = [0, 0, 0];
  const advanceTo = (end: number): void => {
    for (; row < Math.min(end, rows.old.length); row++) {
      if (rows.old[row]! >= 0) oldCount++;
      if (rows.new[row]! >= 0) newCount++;
    }
  };
  return spans.map(([from, to]) => {
    advanceTo(from);
    const [oldAbove, newAbove] = [oldCount, newCount];
    advanceTo(to);
    const lines = rows.old.slice(from, to).map((oldAt, offset) => {
      const newAt = rows.new[from + offset]!;
      return lineOf(decode(newAt < 0 ? comparison.before[oldAt]! : comparison.after[newAt]!), oldAt, newAt);
    });
    if (options.words) markWords(lines);
    const [oldLines, newLines] = [oldCount - oldAbove, newCount - newAbove];
    // As in git, a side with no lines names the line above.
    return {
      oldStart: oldAbove + Math.min(oldLines, 1),
      oldLines,
      newStart: newAbove + Math.min(newLines, 1),
      newLines,
      lines,
    };
  });
}
