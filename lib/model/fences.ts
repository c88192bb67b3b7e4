/** A fenced block at the top level of a Markdown text. Lines count from 0. */
export interface Fence {
  /** The first word after the opening marks, in lower case. */
  info: string;
  start: number;
  /** The line of its closing marks; undefined if it has none. */
  end: number | undefined;
  lines: string[];
}

/** Unlike CommonMark, it lets only marks that are indented no further than the opening ones close a block, so blocks can nest. */
export function fencesIn(lines: readonly string[]): Fence[] {
  const fences: Fence[] = [];
  for (let start = 0; start < lines.length; start++) {
    const [, indent, marks, info] = /^( {0,3})(`{3,}|~{3,})\s*([^\s`]*)[^`]*$/.exec(lines[start]!) ?? [];
    if (indent === undefined || marks === undefined) continue;
    const closing = new RegExp(`^ {0,${indent.length}}${marks}${marks[0]}*\\s*$`);
    let end = start + 1;
    while (end < lines.length && !closing.test(lines[end]!)) end++;
    const content = lines
      .slice(start + 1, end)
      .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    fences.push({
      info: info!.toLowerCase(),
      start,
      end: end < lines.length ? end : undefined,
      lines: content,
    });
    start = end;
  }
  return fences;
}

/** A block that holds any text, with marks longer than any in it. */
export function fenced(info: string, text: string): string {
  const marks = '`'.repeat(
    (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3),
  );
  return `${marks}${info}\n${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${marks}`;
}

/** The lines that a comment suggests in place of those that it is on; undefined if it suggests none. */
export function suggestionIn(comment: string): string[] | undefined {
  if (!comment.includes('suggestion')) return undefined;
  return fencesIn(comment.split('\n')).find(({ info, end }) => info === 'suggestion' && end !== undefined)
    ?.lines;
}
