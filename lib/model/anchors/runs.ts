import { addTo } from '../collections.ts';
import { BORDER, FREE, weigh, type Side, type Tokens } from './side.ts';

/** The two sides of a matching. */
export interface Sides {
  old: Side;
  new: Side;
  tokens: Tokens;
}

/** Free lines that follow one another on both sides, with the same text. It cannot be made longer. */
export interface Run {
  old: number;
  new: number;
  length: number;
  /** The weight of its lines. */
  weight: number;
  /** What its surroundings add to that. */
  support: number;
}

/** Pairs of lines to start from, for each line that takes part. Past that, the commonest lines start no run. */
const PAIRS_PER_LINE = 8;
const FEWEST_PAIRS = 400;
/** Of a line that a border stands for. */
const USUAL_WEIGHT = 15;

function placesByToken(side: Side, places: readonly number[]): Map<number, number[]> {
  const byToken = new Map<number, number[]>();
  for (const at of places) addTo(byToken, side.tokens[at]!, at);
  return byToken;
}

/** The weight of what two different lines start and end with, if that is most of them: one is then the other, edited. */
export function likeness({ old, new: now, tokens }: Sides, oldAt: number, newAt: number): number {
  const [a, b] = [tokens.textOf(old.tokens[oldAt]!), tokens.textOf(now.tokens[newAt]!)];
  if (a === b || old.partners[oldAt]! >= 0 || now.partners[newAt]! >= 0) return 0;
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  if ((head + tail) * 2 < Math.max(a.length, b.length)) return 0;
  return weigh(a.slice(0, head) + a.slice(a.length - tail)) / 2;
}

/** What the lines just past a run's end say for it. */
function supportFrom(sides: Sides, oldAt: number, newAt: number): number {
  const { tokens, partners, numbers } = sides.old;
  if (tokens[oldAt] !== BORDER) return likeness(sides, oldAt, newAt);
  const standsFor = numbers[oldAt]! < 0 ? 0 : (numbers[oldAt + 1] ?? 0) - numbers[oldAt]!;
  return partners[oldAt] === newAt && standsFor > 0 ? standsFor * USUAL_WEIGHT : 0;
}

function runThrough(sides: Sides, oldAt: number, newAt: number): Run | undefined {
  const { old, new: now, tokens } = sides;
  const fits = (offset: number): boolean =>
    old.partners[oldAt + offset] === FREE &&
    now.partners[newAt + offset] === FREE &&
    old.tokens[oldAt + offset] === now.tokens[newAt + offset];
  if (!fits(0)) return undefined;
  let [from, to, weight] = [0, 0, 0];
  while (fits(from - 1)) from--;
  for (to = from; fits(to); to++) weight += tokens.weightOf(old.tokens[oldAt + to]!);
  const support =
    supportFrom(sides, oldAt + from - 1, newAt + from - 1) + supportFrom(sides, oldAt + to, newAt + to);
  return { old: oldAt + from, new: newAt + from, length: to - from, weight, support };
}

/** The most pairs that one text may have and still start runs. */
function mostPairs(olds: Map<number, number[]>, news: Map<number, number[]>, lineCount: number): number {
  const counts = [...olds].map(([token, places]) => places.length * (news.get(token)?.length ?? 0));
  let room = Math.max(FEWEST_PAIRS, lineCount * PAIRS_PER_LINE);
  return (counts.toSorted((a, b) => a - b).find((count) => (room -= count) < 0) ?? Infinity) - 1;
}

/**
 * The runs through some free lines. `unique` starts only from texts that each side has once.
 * `hints` are further pairs to start from, however common their text.
 */
export function runsAmong(
  sides: Sides,
  oldPlaces: readonly number[],
  newPlaces: readonly number[],
  { unique = false, hints = [] }: { unique?: boolean; hints?: [oldAt: number, newAt: number][] } = {},
): Run[] {
  const [olds, news] = [placesByToken(sides.old, oldPlaces), placesByToken(sides.new, newPlaces)];
  const most = unique ? 1 : mostPairs(olds, news, oldPlaces.length + newPlaces.length);
  const runs: Run[] = [];
  /** The latest run at each shift, which may hold the next pair already. */
  const latest = new Map<number, Run>();
  for (const oldAt of oldPlaces) {
    const token = sides.old.tokens[oldAt]!;
    const partners = news.get(token);
    if (!partners || partners.length * olds.get(token)!.length > most) continue;
    for (const newAt of partners) {
      const known = latest.get(newAt - oldAt);
      if (known && oldAt < known.old + known.length) continue;
      const run = runThrough(sides, oldAt, newAt)!;
      latest.set(newAt - oldAt, run);
      runs.push(run);
    }
  }
  for (const [oldAt, newAt] of hints) {
    const run = runThrough(sides, oldAt, newAt);
    if (run && !runs.some((known) => known.old === run.old && known.new === run.new)) runs.push(run);
  }
  return runs;
}
