/** ASCII, accented Latin, Greek, Cyrillic and our own symbols: one cell each. */
const NARROW = /^[ -\u02ff\u0370-\u0482\u2010-\u2027←-↓─-●✓✗]*$/;

/** How many terminal cells a line with no escape sequences takes. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  // Loading string-width takes longer than the rest of a command, so it waits for text that needs it.
  const stringWidth: typeof import('string-width') = require('string-width');
  return stringWidth.default(text);
}

/** The longest start of a line that fits, ending between characters as people see them. */
export function startOf(text: string, width: number): string {
  if (NARROW.test(text)) return text.slice(0, width);
  let [start, used] = ['', 0];
  for (const { segment } of new Intl.Segmenter().segment(text.slice(0, width * 16))) {
    if ((used += widthOf(segment)) > width) break;
    start += segment;
  }
  return start;
}

export function truncate(text: string, width: number): string {
  return widthOf(text) <= width ? text : `${startOf(text, width - 1).trimEnd()}…`;
}

/** Breaks a line at spaces. A longer word stays whole, as it may be a path or a link. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let [line, used] = ['', 0];
  for (const word of text.split(' ')) {
    const needed = widthOf(word);
    if (used > 0 && used + 1 + needed > width) {
      lines.push(line);
      [line, used] = ['', 0];
    }
    line += used > 0 ? ` ${word}` : word;
    used += (used > 0 ? 1 : 0) + needed;
  }
  return [...lines, line];
}
