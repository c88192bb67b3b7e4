import { longStretches, type Lines, type Stretch } from '../diff/lines.ts';

/** The lines at each end of a stretch that are left to the careful matching, as an edit may end the way that they do. */
const MARGIN = 5;
const SHORTEST = 2 * MARGIN + 8;
/** How many characters to each side of a stretch are searched for a copy of it. */
const REACH = 5000;

/** Whether the first or the last lines of a stretch are somewhere near it again. It may then be a copy, or run into one. */
function isRepeated(file: Lines, from: number, length: number): boolean {
  const near = file.text.slice(
    Math.max(0, file.offsetOf(from) - REACH),
    file.offsetOf(from + length) + REACH,
  );
  return [from, from + length - MARGIN].some((at) => {
    const end = file.between(at, at + MARGIN);
    return near.includes(end, near.indexOf(end) + 1);
  });
}

function innerStretches(before: Lines, after: Lines): Stretch[] {
  return longStretches(before, after, SHORTEST).map((stretch) => ({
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
  return (first, last) => {
    const stretch = stretches.find(({ old, length }) => old <= first && last < old + length);
    return stretch && isSure(before, after, stretch) ? stretch.new - stretch.old : undefined;
  };
}
