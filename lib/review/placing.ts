/** Places what was written for one revision on a later one. */
import { Matching } from '../model/anchors/matching.ts';
import { groupBy } from '../model/collections.ts';
import { pathOf, type RevisionFile, type Version } from '../model/review/manifest.ts';
import type { Location, Place } from '../model/review/threads.ts';
import { decode, type Code } from './code.ts';
import { originOf, pairFiles, type Pair } from './pairing.ts';
import type { Review } from './review.ts';

/** A moved block is not looked for in a larger file, unless that file has comments itself. */
const LARGEST_SEARCHED = 1024 * 1024;
const MOST_QUOTED_LINES = 40;
const LONGEST_QUOTED_LINE = 500;

/** What is outdated has no lines. It keeps its file, under the new name if there is one. */
export interface Placement extends Location {
  anchor: 'exact' | 'moved' | 'outdated';
}

export interface Placed extends Placement {
  /** Where it was written, and the lines that it was on. */
  original: Omit<Location, 'side'> & { revision: number | null; code: string[] };
}

type SideName = Location['side'];

/** The two versions of one side of a pair. A file that only the later revision changes starts as it is in the base. */
function versionsOf(
  { earlier, later }: Pair,
  side: SideName,
): [before: Version | null, after: Version | null] {
  return [earlier ? earlier[side] : originOf(later), later?.[side] ?? null];
}

function placementOf(from: Location, to: Omit<Location, 'side'>): Placement {
  const isExact = to.file === from.file && to.line === from.line && to.endLine === from.endLine;
  return {
    file: to.file,
    line: to.line,
    endLine: to.endLine,
    side: from.side,
    anchor: isExact ? 'exact' : 'moved',
  };
}

/** Follows locations on one side of a revision. Other files are read only if some lines are no longer in their own. */
async function follow(
  from: Code,
  to: Code,
  pairs: Pair[],
  side: SideName,
  locations: Location[],
): Promise<Placement[]> {
  const byPath = new Map(
    pairs.flatMap((pair) => (pair.earlier ? [[pathOf(pair.earlier), pair] as const] : [])),
  );
  const hasChanged = (pair: Pair): boolean => {
    const [before, after] = versionsOf(pair, side);
    return before?.oid !== after?.oid;
  };
  const matching = new Matching();
  const matched: Pair[] = [];
  const numbers = new Map<Pair, number>();
  const match = async (wanted: Pair[]): Promise<void> => {
    const fresh = [...new Set(wanted)].filter((pair) => !numbers.has(pair) && hasChanged(pair));
    const versions = fresh.map((pair) => versionsOf(pair, side));
    await from.load(versions.map(([before], at) => fresh[at]!.earlier && before));
    await to.load(versions.flat());
    for (const [at, [before, after]] of versions.entries()) {
      numbers.set(fresh[at]!, matching.add(from.lines(before), to.lines(after)));
      matched.push(fresh[at]!);
    }
  };

  const find = (location: Location): Placement | undefined => {
    const { file, line, endLine } = location;
    const pair = byPath.get(file!);
    if (!pair) return undefined;
    if (line === null || !hasChanged(pair))
      return pair.dropped ? undefined : placementOf(location, { file: pathOf(pair.later!), line, endLine });
    const found = matching.followRange(numbers.get(pair)!, line - 1, endLine! - 1);
    const home = found && matched[found.file]!;
    if (!home || home.dropped) return undefined;
    return placementOf(location, {
      file: pathOf(home.later!),
      line: found.line + 1,
      endLine: found.last + 1,
    });
  };

  await match(locations.flatMap(({ file, line }) => (line !== null && byPath.get(file!)) || []));
  let placements = locations.map(find);
  if (locations.some(({ line }, at) => line !== null && !placements[at])) {
    await match(
      pairs.filter((pair) =>
        versionsOf(pair, side).every((version) => (version?.size ?? 0) <= LARGEST_SEARCHED),
      ),
    );
    matching.matchAcrossFiles();
    placements = locations.map((location, at) => placements[at] ?? find(location));
  }
  return locations.map(({ file }, at) => {
    const pair = byPath.get(file!);
    return (
      placements[at] ?? {
        file: pair && !pair.dropped ? pathOf(pair.later!) : file,
        line: null,
        endLine: null,
        side,
        anchor: 'outdated',
      }
    );
  });
}

async function placementsOf(from: Code, to: Code, places: Place[]): Promise<Map<Place, Placement>> {
  const placements = new Map(places.map((place) => [place, placementOf(place, place)]));
  const inFiles = from === to ? [] : places.filter(({ file }) => file !== null);
  const pairs = inFiles.length > 0 ? await pairFiles(from, to) : [];
  for (const [side, group] of groupBy(inFiles, (place) => place.side))
    for (const [at, placement] of (await follow(from, to, pairs, side, group)).entries())
      placements.set(group[at]!, placement);
  return placements;
}

export function filesByPath(code: Code): Map<string, RevisionFile> {
  return new Map(code.manifest.files.map((file) => [pathOf(file), file]));
}

/** Where each place is in the revision with the id `onto`. */
export async function placeAll(review: Review, places: readonly Place[], onto: string): Promise<Placed[]> {
  const placed = new Map<Place, Placed>();
  for (const [id, group] of groupBy(places, ({ revision }) => revision)) {
    const [from, to] = [await review.code(id), await review.code(onto)];
    const [files, revision] = [filesByPath(from), review.revisionWithId(id)?.number ?? null];
    const versionOf = ({ file, line, side }: Place): Version | null | undefined =>
      line === null ? null : files.get(file!)?.[side];
    await from.load(group.map(versionOf));
    for (const [place, placement] of await placementsOf(from, to, group)) {
      const { file, line, endLine } = place;
      const lines =
        line === null
          ? []
          : from.lines(versionOf(place)).slice(line - 1, Math.min(endLine!, line - 1 + MOST_QUOTED_LINES));
      const code = lines.map((text) => decode(text.slice(0, LONGEST_QUOTED_LINE)).replace(/\r?\n$/, ''));
      placed.set(place, { ...placement, original: { revision, file, line, endLine, code } });
    }
  }
  return places.map((place) => placed.get(place)!);
}
