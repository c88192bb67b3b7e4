import { diffLines, type Edit } from './edits.ts';
import { Lines } from './lines.ts';

/** What one side puts in place of a stretch of the base. */
interface Replacement {
  at: number;
  end: number;
  text: string;
}

const replacementsOf = (edits: readonly Edit[], result: Lines): Replacement[] =>
  edits.map(([at, end, newAt, newEnd]) => ({ at, end, text: result.between(newAt, newEnd) }));

const holdsLines = (text: string, part: string): boolean => `\n${text}`.includes(`\n${part}`);

export interface Rebase {
  base: Lines;
  /** What the author made of `base`, and by which edits. */
  head: Lines;
  edits: readonly Edit[];
  newBase: Lines;
  /** What the author has made of `newBase`. */
  newHead: Lines;
}

/** What two sides wrote at one place. One may hold the other, as when a branch that this one was stacked on has landed. */
function together(first: string, second: string, newHead: Lines): string {
  if (holdsLines(first, second)) return first;
  if (holdsLines(second, first)) return second;
  const joined = (a: string, b: string): string => (a.endsWith('\n') ? a + b : `${a}\n${b}`);
  return newHead.text.includes(joined(second, first)) ? joined(second, first) : joined(first, second);
}

/**
 * The file that the author's earlier edits give on a new base. Its difference from the new head is the author's own.
 * Where both sides changed the same lines, it holds both versions, so the difference shows how that was settled.
 */
export function replayOnNewBase({ base, head, edits, newBase, newHead }: Rebase): Lines {
  const replacements = [...replacementsOf(diffLines(base, newBase), newBase), ...replacementsOf(edits, head)];
  const pieces: string[] = [];
  let next = 0;
  for (const { at, end, text } of replacements.toSorted((a, b) => a.at - b.at || a.end - b.end)) {
    if (pieces.length > 0 && at <= next) pieces.push(together(pieces.pop()!, text, newHead));
    else pieces.push(base.between(next, at), text);
    next = Math.max(next, end);
  }
  return new Lines(pieces.join('') + base.between(next));
}
