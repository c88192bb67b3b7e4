import type { Edit } from './edits.ts';
import type { Lines } from './lines.ts';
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
  before: Lines;
  after: Lines;
  edits: readonly Edit[];
}

/** Lines `at` up to `end` of one side, counted from 0. */
export interface KeptLines {
  side: 'old' | 'new';
  at: number;
  end: number;
}

export interface HunkOptions {
  context: number;
  /** Lines to show even where nothing changed, as they carry a comment. */
  kept: readonly KeptLines[];
  words: boolean;
  /** Turns a line as it was compared into text. */
  decode: (line: string) => string;
}

function lineOf(raw: string, old: number | null, now: number | null): DiffLine {
  if (raw.charCodeAt(raw.length - 1) !== 10) return { old, new: now, text: raw, end: 'none' };
  if (raw.charCodeAt(raw.length - 2) === 13) return { old, new: now, text: raw.slice(0, -2), end: 'crlf' };
  return { old, new: now, text: raw.slice(0, -1) };
}

/** The same lines on both sides, grown to take in any edit that they reach into. */
function spanOf({ side, at, end }: KeptLines, edits: readonly Edit[]): Edit {
  const [own, other] = side === 'old' ? ([0, 2] as const) : ([2, 0] as const);
  const edgeOf = (line: number, edge: 0 | 1): [here: number, there: number] => {
    const edit = edits.findLast((one) => one[own] <= line) ?? [0, 0, 0, 0];
    const past = line - edit[own + 1]!;
    return past < 0
      ? [edit[own + edge]!, edit[other + edge]!]
      : [line + edge, edit[other + 1]! + past + edge];
  };
  const [first, last] = [edgeOf(at, 0), edgeOf(end - 1, 1)];
  return side === 'old' ? [first[0], last[0], first[1], last[1]] : [first[1], last[1], first[0], last[0]];
}

/** The parts of both files to show, in order: the wanted spans, each with its context. */
function windowsOf({ before, after, edits }: Comparison, { context, kept }: HunkOptions): Edit[] {
  const spans =
    kept.length === 0
      ? edits
      : [...edits, ...kept.map((lines) => spanOf(lines, edits))].toSorted(
          (a, b) => a[0] - b[0] || a[2] - b[2],
        );
  const windows: Edit[] = [];
  for (const span of spans) {
    const above = Math.min(context, span[0], span[2]);
    const below = Math.min(context, before.length - span[1], after.length - span[3]);
    const last = windows.at(-1);
    if (last && span[0] - above <= last[1]) {
      last[1] = Math.max(last[1], span[1] + below);
      last[3] = Math.max(last[3], span[3] + below);
    } else windows.push([span[0] - above, span[1] + below, span[2] - above, span[3] + below]);
  }
  return windows;
}

/** Groups the changed and the kept lines, each with its context. */
export function hunksOf(comparison: Comparison, options: HunkOptions): Hunk[] {
  const { before, after, edits } = comparison;
  const { decode, words } = options;
  let next = 0;
  return windowsOf(comparison, options).map((window) => {
    const lines: DiffLine[] = [];
    let oldAt = window[0];
    let newAt = window[2];
    const passTo = (end: number): void => {
      while (newAt < Math.min(end, after.length))
        lines.push(lineOf(decode(after.at(newAt)), ++oldAt, ++newAt));
    };
    for (let edit = edits[next]; edit && edit[0] <= window[1]; edit = edits[++next]) {
      passTo(edit[2]);
      const firstRemoved = lines.length;
      while (oldAt < Math.min(edit[1], before.length))
        lines.push(lineOf(decode(before.at(oldAt)), ++oldAt, null));
      const firstAdded = lines.length;
      while (newAt < Math.min(edit[3], after.length))
        lines.push(lineOf(decode(after.at(newAt)), null, ++newAt));
      // Each removed line is paired with the added one in the same position.
      const pairs = words ? Math.min(firstAdded - firstRemoved, lines.length - firstAdded) : 0;
      for (let at = 0; at < pairs; at++) {
        const spans = changedWords(lines[firstRemoved + at]!.text, lines[firstAdded + at]!.text);
        if (spans) lines[firstRemoved + at]!.words = spans[0];
        if (spans) lines[firstAdded + at]!.words = spans[1];
      }
    }
    passTo(window[3]);
    const oldLines = oldAt - window[0];
    const newLines = newAt - window[2];
    // As in git, a side with no lines names the line above.
    return {
      oldStart: window[0] + Math.min(oldLines, 1),
      oldLines,
      newStart: window[2] + Math.min(newLines, 1),
      newLines,
      lines,
    };
  });
}

/** Of a file that is too large to show, only the kept lines and their context. */
export function excerptsOf(hunks: readonly Hunk[], { kept, context }: HunkOptions): Hunk[] {
  return hunks.flatMap(({ lines, oldStart, newStart }) => {
    const spans: Span[] = [];
    for (const [row, line] of lines.entries()) {
      if (!kept.some(({ side, at, end }) => (line[side] ?? 0) > at && line[side]! <= end)) continue;
      if (spans.length > 0 && row - context <= spans.at(-1)![1]) spans.at(-1)![1] = row + context + 1;
      else spans.push([Math.max(0, row - context), row + context + 1]);
    }
    return spans.map(([from, to]): Hunk => {
      const shown = lines.slice(from, to);
      const [olds, news] = [shown.flatMap((line) => line.old ?? []), shown.flatMap((line) => line.new ?? [])];
      return {
        oldStart: olds[0] ?? oldStart,
        oldLines: olds.length,
        newStart: news[0] ?? newStart,
        newLines: news.length,
        lines: shown,
      };
    });
  });
}
