/** Places what was written for one revision on a later one. */
import { groupBy } from '../model/collections.ts';
import { pathOf, type RevisionFile, type Version } from '../model/review/manifest.ts';
import type { Location, Place } from '../model/review/threads.ts';
import { decode, type Code } from './code.ts';
import { follow, placementOf, type Placement } from './following.ts';
import { pairFiles } from './pairing.ts';
import type { Review } from './review.ts';

const MOST_QUOTED_LINES = 40;
const LONGEST_QUOTED_LINE = 500;

export interface Placed extends Placement {
  /** Where it was written, and the lines that it was on. */
  original: Omit<Location, 'side'> & { revision: number | null; code: string[] };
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
