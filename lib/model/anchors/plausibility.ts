/** Second looks at a matched line, for the matches that are coincidences more often than not. */
import type { Lines } from '../diff/lines.ts';
import { likeness, type Sides } from './runs.ts';
import { BORDER, type Side } from './side.ts';

/** The weight that a block needs in lines of its own: pasted among old code, and amid code that is new. Four lines with a word each always do. */
const PASTED = 20;
const AMID_NEW_CODE = 36;

/** Whether a line is a brace or a blank that ends, in the two versions, paragraphs with nothing else in common. */
export function isLooseEnd({ old, new: now, tokens }: Sides, oldAt: number): boolean {
  if (!old.isBlank(oldAt) && !old.isBlank(oldAt + 1)) return false;
  const shift = old.partners[oldAt]! - oldAt;
  let above = oldAt;
  for (; old.partners[above] === above + shift; above--) {
    if (old.tokens[above] === BORDER || tokens.weightOf(old.tokens[above]!) > 1) return false;
  }
  const [oldEdge, newEdge] = [old.matchedFrom(above), now.matchedFrom(above + shift)];
  // Lines above it that were only added, only removed, or rewritten one for one leave it where it was.
  const isPlainEdit = oldEdge === above || newEdge === above + shift || oldEdge + shift === newEdge;
  return old.partners[oldEdge] !== newEdge || !isPlainEdit;
}

/**
 * Whether a line has turned up elsewhere with too little to show that it is the same one. Boilerplate that was removed in
 * one place is often written afresh in another, so only the lines that its old file has once count.
 */
export function isStray(sides: Sides, file: Lines, oldAt: number): boolean {
  const { old, new: now, tokens } = sides;
  const weightOf = (at: number): number => {
    const line = old.lines[at]!;
    const weight = file.text.includes(line, file.text.indexOf(line) + 1)
      ? 0
      : tokens.weightOf(old.tokens[at]!);
    return weight > 3 ? Math.max(weight, AMID_NEW_CODE / 4) : weight;
  };
  const isNew = (side: Side, at: number): boolean => side.partners[at]! < 0;
  if (old.tokens[oldAt] === BORDER) return false;

  let [weight, isAmidNewCode] = [weightOf(oldAt), false];
  // Its block is the matched lines that are still its neighbours.
  for (const step of [-1, 1] as const) {
    for (let at = oldAt; weight < AMID_NEW_CODE; weight += weightOf(at)) {
      const newAt = old.partners[at]!;
      const next = old.matchedFrom(at + step, step);
      weight += likeness(sides, at + step, newAt + step);
      if (old.partners[next] !== now.matchedFrom(newAt + step, step)) {
        isAmidNewCode ||= isNew(now, newAt + step);
        break;
      }
      if (old.tokens[next] === BORDER) return false;
      at = next;
    }
  }
  return weight < (isAmidNewCode ? AMID_NEW_CODE : PASTED);
}
