import { longStretches, type Lines, type Stretch } from '../diff/lines.ts';

/** The lines at each end of a stretch that are left to the careful matching, as an edit may end the way that they do. */
const MARGIN = 5;
const SHORTEST = 2 * MARGIN + 8;
/** Each stretch is searched for in its whole file. Past so many characters in all, matching every line is quicker. */
const MOST_SEARCHED = 50_000_000;

/** Whether the first or the last lines of a stretch are in its file twice. It may then be a copy, or run into one. */
function isRepeated(file: Lines, from: number, length: number): boolean {
  return [from, from + length - MARGIN].some((at) => {
    const end = file.between(at, at + MARGIN);
    return file.text.includes(end, file.text.indexOf(end) + 1);
  });
}

function innerStretches(before: Lines, after: Lines): Stretch[] {
  const stretches = longStretches(before, after, SHORTEST);
  if (stretches.length * (before.text.length + after.text.length) > MOST_SEARCHED) return [];
  return stretches.map((stretch) => ({
    old: stretch.old + MARGIN,
    new: stretch.new + MARGIN,
    length: stretch.length - 2 * MARGIN,
  }));
}

function isSure(before: Lines, after: Lines, stretch: Stretch): boolean {
  return !isRepeated(before, stretch.old, stretch.length) && !isRepeated(after, stretch.new, stretch.length);
}

/** The stretches that have surely stayed as they were. They are most of a file, and need no matching line by line. */
export function unchangedStretches(before: Lines, after: Lines): Stretch[] {
  return innerStretches(before, after).filter((stretch) => isSure(before, after, stretch));
}

/** Makes a function that says how far some lines have shifted, if they lie in such a stretch. */
export function shiftsIn(before: Lines, after: Lines): (first: number, last: number) => number | undefined {
  const stretches = innerStretches(before, after);
  const verdicts = new Map<Stretch, boolean>();
  return (first, last) => {
    const stretch = stretches.find(({ old, length }) => old <= first && last < old + length);
    if (stretch && !verdicts.has(stretch)) verdicts.set(stretch, isSure(before, after, stretch));
    return stretch && verdicts.get(stretch) ? stretch.new - stretch.old : undefined;
  };
}
