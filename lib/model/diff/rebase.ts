import { diffLines, type Edit } from './edits.ts';
import { Lines } from './lines.ts';

/** What one side puts in place of a stretch of the base. */
interface Replacement {
  at: number;
  end: number;
  text: string;
  isAuthors: boolean;
}

export interface Rebase {
  base: Lines;
  /** What the author made of `base`, and by which edits. */
  head: Lines;
  edits: readonly Edit[];
  newBase: Lines;
  /** What the author has made of `newBase`. */
  newHead: Lines;
}

export interface Replay {
  lines: Lines;
  /** The author and the base changed the same lines differently, so the author has had to decide something. */
  conflicted: boolean;
}

const holdsLines = (text: string, part: string): boolean => part !== '' && `\n${text}`.includes(`\n${part}`);
const joined = (a: string, b: string): string =>
  a === '' || b === '' || a.endsWith('\n') ? a + b : `${a}\n${b}`;

/** Groups the replacements that take the same lines, or add lines at the same place. */
function clustersOf(replacements: Replacement[]): { at: number; end: number; members: Replacement[] }[] {
  const clusters: ReturnType<typeof clustersOf> = [];
  for (const one of replacements.toSorted((a, b) => a.at - b.at || a.end - b.end)) {
    const last = clusters.at(-1);
    if (last && (one.at < last.end || (one.at === last.at && one.end === last.end))) {
      last.members.push(one);
      last.end = Math.max(last.end, one.end);
    } else clusters.push({ at: one.at, end: one.end, members: [one] });
  }
  return clusters;
}

function replay({ base, head, edits, newBase, newHead }: Rebase, upstream: readonly Edit[]): Replay {
  const replacementsOf = (own: readonly Edit[], result: Lines, isAuthors: boolean): Replacement[] =>
    own.map(([at, end, newAt, newEnd]) => ({ at, end, text: result.between(newAt, newEnd), isAuthors }));
  let [text, next, conflicted] = ['', 0, false];
  for (const { at, end, members } of clustersOf([
    ...replacementsOf(upstream, newBase, false),
    ...replacementsOf(edits, head, true),
  ])) {
    const [mine = '', theirs = ''] = [true, false].map((side) =>
      members.flatMap((one) => (one.isAuthors === side ? one.text : [])).join(''),
    );
    text += base.between(next, at);
    next = end;
    // One side may hold the other, as when a branch that this one was stacked on has landed.
    if (members.length === 1 || mine === theirs || holdsLines(mine, theirs)) text += mine || theirs;
    else if (holdsLines(theirs, mine)) text += theirs;
    else {
      // Only the new head can tell which comes first. The search is dear, and a file with a conflict needs no more of them.
      const isMineFirst = !conflicted && newHead.text.includes(joined(mine, theirs));
      text += mine === '' ? '' : isMineFirst ? joined(mine, theirs) : joined(theirs, mine);
      conflicted = true;
    }
  }
  return { lines: new Lines(text + base.between(next)), conflicted };
}

/**
 * The file that the author's earlier edits give on a new base. Its difference from the new head is the author's own.
 * Where both sides wrote over the same lines, it holds both versions, so the difference shows how that was settled.
 */
export function replayOnNewBase(rebase: Rebase): Replay {
  const upstream = diffLines(rebase.base, rebase.newBase);
  const isExact = ({ lines, conflicted }: Replay): boolean =>
    !conflicted && lines.text === rebase.newHead.text;
  const first = replay(rebase, upstream);
  if (isExact(first)) return first;
  // Among repeated lines git may have put an edit elsewhere than `diffLines` puts the base's, and the two then seem to collide.
  const second = replay({ ...rebase, edits: diffLines(rebase.base, rebase.head) }, upstream);
  return isExact(second) ? second : first;
}
