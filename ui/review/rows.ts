/** Turns a file's diff into what the page draws, with no thought of how. */
import type { FileDiff, Thread } from 'git-nexus';
import type { DiffLine } from '../../lib/model/diff/hunks.ts';

export type Side = Thread['side'];
/** The first and the last of some lines. */
export type Range = [first: number, last: number];

/** In a unified diff a row has one line, as `right`. In a split one a line that has not changed is on both sides. */
export interface Row {
  left?: DiffLine | undefined;
  right?: DiffLine | undefined;
  startsChange?: boolean;
}

/** Lines of the new side that are folded away. */
export interface Gap {
  hidden: Range;
  isFirst: boolean;
  isLast: boolean;
}

export type Item = Row | Gap;

/** A file with every line, and the ones that the reader has asked to see. */
export interface Unfolded {
  lines: DiffLine[];
  ranges: Record<Side, Range[]>;
}

const isChanged = (line: DiffLine): boolean => line.old === null || line.new === null;

function runsOf({ hunks }: FileDiff, unfolded: Unfolded | undefined): DiffLine[][] {
  if (!unfolded) return hunks.map(({ lines }) => lines);
  const inHunks = new Set(hunks.flatMap(({ lines }) => lines.map((line) => line.new)));
  const isAsked = (line: DiffLine, side: Side): boolean =>
    unfolded.ranges[side].some(([first, last]) => line[side]! >= first && line[side]! <= last);
  const runs: DiffLine[][] = [[]];
  for (const line of unfolded.lines) {
    if (isChanged(line) || inHunks.has(line.new) || isAsked(line, 'new') || isAsked(line, 'old'))
      runs.at(-1)!.push(line);
    else if (runs.at(-1)!.length > 0) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

function addRows(items: Item[], lines: DiffLine[], isSplit: boolean): void {
  /** The rows of removed lines that have no added one beside them yet. */
  let unpaired: Row[] = [];
  let next = 0;
  for (const [at, line] of lines.entries()) {
    const startsChange = isChanged(line) && (at === 0 || !isChanged(lines[at - 1]!));
    if (startsChange) [unpaired, next] = [[], 0];
    if (isSplit && line.old === null && next < unpaired.length) {
      unpaired[next++]!.right = line;
      continue;
    }
    const row: Row = isSplit
      ? {
          left: line.old === null ? undefined : line,
          right: line.new === null ? undefined : line,
          startsChange,
        }
      : { right: line, startsChange };
    if (line.new === null) unpaired.push(row);
    items.push(row);
  }
}

export function itemsOf(file: FileDiff, unfolded: Unfolded | undefined, isSplit: boolean): Item[] {
  const items: Item[] = [];
  let shownTo = 0;
  const addGap = (last: number, isLast: boolean): void => {
    if (last > shownTo) items.push({ hidden: [shownTo + 1, last], isFirst: shownTo === 0, isLast });
  };
  for (const run of runsOf(file, unfolded)) {
    addGap((run.find((line) => line.new !== null)?.new ?? 0) - 1, false);
    addRows(items, run, isSplit);
    shownTo = run.findLast((line) => line.new !== null)?.new ?? shownTo;
  }
  addGap(file.length ?? 0, true);
  return items;
}

/** The number that a row has on one side. */
export function numberOf({ left, right }: Row, side: Side): number | null {
  return (side === 'old' ? (left ?? right)?.old : right?.new) ?? null;
}
