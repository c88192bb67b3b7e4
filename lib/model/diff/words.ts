import { shortestEdits } from './edits.ts';

/** From one offset in a line's text up to another. */
export type Span = [from: number, to: number];

const LONGEST_LINE = 1000;
const LONGEST_SEARCH = 24;
/** A word, a run of spaces, or any other one character. Scripts without spaces go a character at a time. */
const TOKEN = /[\w\u00c0-\u1fff]+|\s+|[^]/gu;

function offsetsOf(tokens: readonly string[]): number[] {
  const offsets = [0];
  for (const token of tokens) offsets.push(offsets.at(-1)! + token.length);
  return offsets;
}

/** Adds a span, joined with the last if only a character or two part them. */
function addSpan(spans: Span[], from: number, to: number): void {
  const last = spans.at(-1);
  if (from === to) return;
  if (last && from - last[1] < 2) last[1] = to;
  else spans.push([from, to]);
}

const lengthOf = (spans: Span[]): number => spans.reduce((sum, [from, to]) => sum + to - from, 0);

/** The words that differ between two versions of a line; undefined if so many do that marking them would not help. */
export function changedWords(before: string, after: string): [removed: Span[], added: Span[]] | undefined {
  if (before.length > LONGEST_LINE || after.length > LONGEST_LINE) return undefined;
  const [old, now] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;

  const [oldMiddle, newMiddle] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  // The search is dear, and finds nothing worth showing unless the middles have most of their words in common.
  const words = oldMiddle.filter((token) => token.length > 1);
  const isWorthSearching = words.filter((word) => newMiddle.includes(word)).length * 2 > words.length;
  const edits = (isWorthSearching && shortestEdits(oldMiddle, newMiddle, LONGEST_SEARCH)) || [
    [0, oldMiddle.length, 0, newMiddle.length],
  ];

  const [oldOffsets, newOffsets] = [offsetsOf(old), offsetsOf(now)];
  const [removed, added]: [Span[], Span[]] = [[], []];
  for (const [oldAt, oldEnd, newAt, newEnd] of edits) {
    addSpan(removed, oldOffsets[head + oldAt]!, oldOffsets[head + oldEnd]!);
    addSpan(added, newOffsets[head + newAt]!, newOffsets[head + newEnd]!);
  }
  const isMostlyNew = (spans: Span[], line: string): boolean => lengthOf(spans) > 0.6 * line.trim().length;
  return isMostlyNew(removed, before) && isMostlyNew(added, after) ? undefined : [removed, added];
}
