/** From one offset in a line's text up to another. */
export type Span = [from: number, to: number];

const LONGEST_LINE = 1000;
const WORD = /[\w\u00c0-\u1fff]{2,}/g;

/** Whether a cut before this offset would part a word or a surrogate pair. Scripts without spaces part anywhere. */
function isInsideWord(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return (code >= 0xdc00 && code <= 0xdfff) || (isLetter(code) && isLetter(text.charCodeAt(at - 1)));
}

function isLetter(code: number): boolean {
  const lower = code | 0x20;
  return (
    (lower >= 0x61 && lower <= 0x7a) ||
    (code >= 0x30 && code <= 0x39) ||
    code === 0x5f ||
    (code >= 0xc0 && code <= 0x1fff)
  );
}

/** Adds a span, joined with the last if only one character parts them. */
function addSpan(spans: Span[], from: number, to: number): void {
  const last = spans.at(-1);
  if (from === to) return;
  if (last && from - last[1] < 2) last[1] = to;
  else spans.push([from, to]);
}

/** Drops what two texts start and end with, then parts them at the longest word that both have, and goes on with the halves. */
function compare(before: string, after: string, oldAt: number, newAt: number, spans: [Span[], Span[]]): void {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) head++;
  while (head > 0 && (isInsideWord(before, head) || isInsideWord(after, head))) head--;
  while (
    head + tail < shorter &&
    before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)
  )
    tail++;
  while (tail > 0 && (isInsideWord(before, before.length - tail) || isInsideWord(after, after.length - tail)))
    tail--;
  const old = before.slice(head, before.length - tail);
  const now = after.slice(head, after.length - tail);

  let [length, inOld, inNew] = [0, 0, 0];
  for (let found = now === '' ? null : WORD.exec(old); found; found = WORD.exec(old)) {
    const at = found[0].length > length ? now.indexOf(found[0]) : -1;
    if (at >= 0 && !isInsideWord(now, at) && !isInsideWord(now, at + found[0].length))
      [length, inOld, inNew] = [found[0].length, found.index, at];
  }
  if (length === 0) {
    addSpan(spans[0], oldAt + head, oldAt + head + old.length);
    addSpan(spans[1], newAt + head, newAt + head + now.length);
    return;
  }
  compare(old.slice(0, inOld), now.slice(0, inNew), oldAt + head, newAt + head, spans);
  compare(old.slice(inOld), now.slice(inNew), oldAt + head + inOld, newAt + head + inNew, spans);
}

function isMostlyNew(spans: Span[], line: string): boolean {
  return spans.reduce((sum, span) => sum + span[1] - span[0], 0) > 0.6 * line.trim().length;
}

/**
 * The words that differ between two versions of a line; undefined if so many do that marking them would not help.
 * The diff library takes ten times as long, which a review of thousands of lines cannot afford.
 */
export function changedWords(before: string, after: string): [removed: Span[], added: Span[]] | undefined {
  if (before.length > LONGEST_LINE || after.length > LONGEST_LINE) return undefined;
  const spans: [Span[], Span[]] = [[], []];
  compare(before, after, 0, 0, spans);
  return isMostlyNew(spans[0], before) && isMostlyNew(spans[1], after) ? undefined : spans;
}
