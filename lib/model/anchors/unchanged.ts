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

/** The stretches that have surely stayed as they were. They are most of a file, and need no matching line by line. */
export function unchangedStretches(before: Lines, after: Lines): Stretch[] {
  return longStretches(before, after, SHORTEST)
    .map((stretch) => ({
      old: stretch.old + MARGIN,
      new: stretch.new + MARGIN,
      length: stretch.length - 2 * MARGIN,
    }))
    .filter(
      (stretch) =>
        !isRepeated(before, stretch.old, stretch.length) && !isRepeated(after, stretch.new, stretch.length),
    );
}
