/** Follows locations from one revision to a later one, reading and matching no more files than it has to. */
import { Matching } from '../model/anchors/matching.ts';
import { shiftsIn } from '../model/anchors/unchanged.ts';
import { groupBy } from '../model/collections.ts';
import type { Lines } from '../model/diff/lines.ts';
import { pathOf, type Version } from '../model/review/manifest.ts';
import type { Location } from '../model/review/threads.ts';
import type { Code } from './code.ts';
import { originOf, type Pair } from './pairing.ts';

/** A moved block is not looked for in a larger file. */
const LARGEST_SEARCHED = 1024 * 1024;
/** For more lost lines than this, matching every file is quicker than searching each for them. */
const MOST_SEARCHED_FOR = 30;
const SHORTEST_TRACE = 6;

/** What is outdated has no lines. It keeps its file, under the new name if there is one. */
export interface Placement extends Location {
  anchor: 'exact' | 'moved' | 'outdated';
}

export function placementOf(from: Location, to: Omit<Location, 'side'>): Placement {
  const isExact = to.file === from.file && to.line === from.line && to.endLine === from.endLine;
  return {
    file: to.file,
    line: to.line,
    endLine: to.endLine,
    side: from.side,
    anchor: isExact ? 'exact' : 'moved',
  };
}

/** One side of a pair of files. */
interface Evolution {
  before: Version | null;
  after: Version | null;
  /** Its path in the later revision, if that has it. */
  path: string | undefined;
  /** Only the later revision changes it, so it starts as it is in that one's base. */
  isFresh: boolean;
  /** Its number in the matching, once it has one. */
  number?: number;
}

class Follower {
  readonly placements = new Map<Location, Placement>();
  readonly #from: Code;
  readonly #to: Code;
  readonly #matching = new Matching();
  readonly #matched: Evolution[] = [];

  constructor(from: Code, to: Code) {
    this.#from = from;
    this.#to = to;
  }

  async load(files: readonly Evolution[]): Promise<void> {
    await this.#from.load(files.map(({ before, isFresh }) => (isFresh ? null : before)));
    await this.#to.load(files.flatMap(({ before, after, isFresh }) => [isFresh ? before : null, after]));
  }

  linesOf({ before, after, isFresh }: Evolution): [before: Lines, after: Lines] {
    return [(isFresh ? this.#to : this.#from).lines(before), this.#to.lines(after)];
  }

  place(location: Location, { path }: Evolution, line: number | null, endLine: number | null): void {
    if (path !== undefined)
      this.placements.set(location, placementOf(location, { file: path, line, endLine }));
  }

  /** Returns whether the lines were found, if only in a file that has left the change. */
  placeByMatching(location: Location, file: Evolution): boolean {
    const found = this.#matching.followRange(this.#numberOf(file), location.line! - 1, location.endLine! - 1);
    if (found) this.place(location, this.#matched[found.file]!, found.line + 1, found.last + 1);
    return found !== undefined;
  }

  matchAcross(files: readonly Evolution[]): void {
    for (const file of files) this.#numberOf(file);
    this.#matching.matchAcrossFiles();
  }

  #numberOf(file: Evolution): number {
    if (file.number === undefined) this.#matched.push(file);
    return (file.number ??= this.#matching.add(...this.linesOf(file)));
  }
}

/** Texts of which any file that has a line's block must hold one: the line's own or, if that is common, its neighbours'. */
function traces(file: Lines, line: number): string[] {
  const textAt = (at: number): string => file.at(at).trim();
  if (textAt(line).length >= SHORTEST_TRACE) return [textAt(line)];
  const nearest = (step: number): string[] => {
    let at = line + step;
    while (at >= 0 && at < file.length && textAt(at).length < SHORTEST_TRACE) at += step;
    return at >= 0 && at < file.length ? [textAt(at)] : [];
  };
  return [...nearest(-1), ...nearest(1)];
}

const hasChanged = ({ before, after }: Evolution): boolean => before?.oid !== after?.oid;

export async function follow(
  from: Code,
  to: Code,
  pairs: readonly Pair[],
  side: Location['side'],
  locations: readonly Location[],
): Promise<Placement[]> {
  const files = pairs.map(({ earlier, later, dropped }): Evolution => ({
    before: earlier ? earlier[side] : originOf(later),
    after: later?.[side] ?? null,
    path: dropped ? undefined : pathOf(later!),
    isFresh: !earlier,
  }));
  const byPath = new Map<string | null, Evolution>(
    pairs.flatMap(({ earlier }, at) => (earlier ? [[pathOf(earlier), files[at]!]] : [])),
  );
  const follower = new Follower(from, to);

  const toFollow = locations.filter((location) => {
    const file = byPath.get(location.file);
    if (file && location.line !== null && hasChanged(file)) return true;
    if (file) follower.place(location, file, location.line, location.endLine);
    return false;
  });
  const byFile = groupBy(toFollow, ({ file }) => byPath.get(file)!);
  await follower.load([...byFile.keys()]);
  const lost = [...byFile].flatMap(([file, own]) => {
    const shiftOf = shiftsIn(...follower.linesOf(file));
    return own.filter((location) => {
      const shift = shiftOf(location.line! - 1, location.endLine! - 1);
      if (shift !== undefined)
        follower.place(location, file, location.line! + shift, location.endLine! + shift);
      return shift === undefined && !follower.placeByMatching(location, file);
    });
  });

  if (lost.length > 0) {
    const others = files.filter(
      (file) =>
        hasChanged(file) && Math.max(file.before?.size ?? 0, file.after?.size ?? 0) <= LARGEST_SEARCHED,
    );
    await follower.load(others);
    const texts = lost.flatMap(({ file, line }) => traces(follower.linesOf(byPath.get(file)!)[0], line! - 1));
    const mayHoldOne = (file: Evolution): boolean =>
      follower.linesOf(file).some(({ text }) => texts.some((line) => text.includes(line)));
    follower.matchAcross(lost.length > MOST_SEARCHED_FOR ? others : others.filter(mayHoldOne));
    for (const location of lost) follower.placeByMatching(location, byPath.get(location.file)!);
  }
  return locations.map(
    (location) =>
      follower.placements.get(location) ?? {
        file: byPath.get(location.file)?.path ?? location.file,
        line: null,
        endLine: null,
        side,
        anchor: 'outdated',
      },
  );
}
