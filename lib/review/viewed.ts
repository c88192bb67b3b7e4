import { isObject } from '../model/json.ts';
import type { RevisionFile } from '../model/review/manifest.ts';
import type { Review } from './review.ts';

/** A mark is on what the author did to a file, so it goes when that changes, and stays through a rebase. */
export const viewedName = ({ viewer }: Review, { change }: RevisionFile): string =>
  `viewed/${change}/${viewer}`;

export function isViewed(review: Review, file: RevisionFile): boolean {
  return isObject(review.parts[1].registers.get(viewedName(review, file)));
}
