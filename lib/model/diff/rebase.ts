import { diffLines, type Edit } from './edits.ts';

/** What one side puts in place of a stretch of the base. */
interface Replacement {
  at: number;
  end: number;
  lines: string[];
}

const replacementsOf = (edits: readonly Edit[], result: readonly string[]): Replacement[] =>
  edits.map(([at, end, newAt, newEnd]) => ({ at, end, lines: result.slice(newAt, newEnd) }));

export interface Rebase {
  base: readonly string[];
  /** What the author made of `base`, and by which edits. */
  head: readonly string[];
  edits: readonly Edit[];
  newBase: readonly string[];
  /** What the author has made of `newBase`. */
  newHead: readonly string[];
}

/**
 * The file that the author's earlier edits give on a new base. Its difference from the new head is the author's own.
 * Where both sides changed the same lines, it holds both versions, so the difference shows how that was settled.
 */
export function replayOnNewBase({ base, head, edits, newBase, newHead }: Rebase): string[] {
  const replacements = [
    ...replacementsOf(diffLines(base, newBase), newBase),
    ...replacementsOf(edits, head),
  ].toSorted((a, b) => a.at - b.at || a.end - b.end);

  let settled: string | undefined;
  const pieces: (readonly string[])[] = [];
  let next = 0;
  for (const [position, { at, end, lines }] of replacements.entries()) {
    const rival = replacements[position - 1];
    const [text, rivalText] = rival && rival.end >= at ? [lines.join(''), rival.lines.join('')] : [];
    // The base may have taken in some of the author's lines, as when a branch that this one was stacked on lands.
    if (text === undefined || rivalText === undefined) pieces.push(base.slice(next, at), lines);
    else if (`\n${text}`.includes(`\n${rivalText}`) && pieces.at(-1) === rival!.lines)
      pieces.splice(-1, 1, lines);
    else if (!`\n${rivalText}`.includes(`\n${text}`)) {
      // Both wrote at one place, so only the new head can tell which comes first.
      const isFirst = (settled ??= newHead.join('')).includes(text + rivalText);
      pieces.splice(isFirst ? -1 : pieces.length, 0, lines);
    }
    next = Math.max(next, end);
  }
  return [...pieces, base.slice(next)].flat();
}
