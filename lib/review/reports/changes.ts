import { sameValue } from '../../model/json.ts';
import type { Lineage } from '../../model/review/findings.ts';
import { locationText } from '../../model/review/threads.ts';
import { placeAll } from '../placing.ts';
import type { DecidedFinding, Review } from '../review.ts';
import { placeOfFinding } from '../threads.ts';

const COMPARED = ['title', 'severity', 'category', 'area', 'why', 'effect', 'comment'] as const;

export interface FindingChange {
  id: string;
  change: 'new' | 'changed' | 'resolved' | 'reopened';
  title: string;
  /** The fields that differ. */
  fields: string[];
  previousTitle: string | null;
}

/** A location that has only followed its code has not changed. */
async function relocated(
  review: Review,
  pairs: [before: DecidedFinding, after: DecidedFinding][],
): Promise<Set<DecidedFinding>> {
  const moved = new Set<DecidedFinding>();
  for (const revision of new Set(pairs.map(([, after]) => after.report.revision))) {
    const group = pairs.filter(
      ([before, after]) => after.report.revision === revision && !sameValue(before.location, after.location),
    );
    const placed = await placeAll(
      review,
      group.map(([before]) => placeOfFinding(before)),
      revision,
    );
    for (const [at, [, after]] of group.entries())
      if (locationText(placed[at]!) !== locationText(placeOfFinding(after))) moved.add(after);
  }
  return moved;
}

/** What became of the findings from one report of a lineage to a later one. Reports count from 1, and 0 is before the first. */
export async function changesBetweenReports(
  review: Review,
  lineage: Lineage,
  from: number,
  to: number,
): Promise<FindingChange[]> {
  const earlier = new Map(review.findingsAfter(lineage, from).map((finding) => [finding.key, finding]));
  const later = review.findingsAfter(lineage, to);
  const moved = await relocated(
    review,
    later.flatMap((after) => (earlier.has(after.key) ? [[earlier.get(after.key)!, after]] : [])),
  );
  return later.flatMap((after): FindingChange[] => {
    const before = earlier.get(after.key);
    const fields: string[] = before ? COMPARED.filter((field) => before[field] !== after[field]) : [];
    if (moved.has(after)) fields.push('location');
    const [wasResolved, isResolved] = [Boolean(before?.resolved), after.resolved !== null];
    if (before && wasResolved === isResolved && (isResolved || fields.length === 0)) return [];
    const change = isResolved ? 'resolved' : !before ? 'new' : wasResolved ? 'reopened' : 'changed';
    return [
      {
        id: after.id,
        change,
        title: after.title,
        fields,
        previousTitle: fields.includes('title') ? before!.title : null,
      },
    ];
  });
}
