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
    const [opening, indent = '', marks = ''] = /^( {0,3})(`{3,}|~{3,})/.exec(lines[start]!) ?? [];
    const rest = lines[start]!.slice(opening?.length);
    if (opening === undefined || rest.includes('`')) continue;
    const closes = (line: string): boolean =>
      line.length - line.trimStart().length <= indent.length &&
      line.trimStart().startsWith(marks) &&
      line.trim().replaceAll(marks[0]!, '') === '';
    let end = start + 1;
    while (end < lines.length && !closes(lines[end]!)) end++;
    const content = lines
      .slice(start + 1, end)
      .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    fences.push({
      info: rest.trim().split(/\s/, 1)[0]!.toLowerCase(),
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

/** The block whose lines a comment suggests in place of those that it is on. */
export function suggestionFence(lines: readonly string[]): Fence | undefined {
  return fencesIn(lines).find(({ info, end }) => info === 'suggestion' && end !== undefined);
}

export function suggestionIn(comment: string): string[] | undefined {
  return suggestionFence(comment.split('\n'))?.lines;
}
