/** Turns runs, which may want the same lines, into partners. */
import type { Run, Sides } from './runs.ts';
import { AMBIGUOUS, FREE } from './side.ts';

type SideName = 'old' | 'new';

/** A run has to beat its rival by this much. */
const CLEAR_LEAD = 8;
/** Two runs that share more than this hold a duplicated block, and not just a like ending. */
const HEAVIEST_OVERLAP = 25;
const OTHER: Record<SideName, SideName> = { old: 'new', new: 'old' };

const scoreOf = (run: Run): number => run.weight + run.support;

class Settlement {
  readonly #sides: Sides;
  readonly #holders: Record<SideName, Map<number, Run>> = { old: new Map(), new: new Map() };

  constructor(sides: Sides) {
    this.#sides = sides;
  }

  /** Returns whether the run has gained any line. */
  offer(run: Run, needed: number): boolean {
    const { old, new: now, tokens } = this.#sides;
    const isFree = (offset: number): boolean =>
      old.partners[run.old + offset] === FREE && now.partners[run.new + offset] === FREE;
    let [first, last, freeWeight] = [-1, -1, 0];
    for (let offset = 0; offset < run.length; offset++) {
      if (!isFree(offset)) continue;
      if (first < 0) first = offset;
      last = offset;
      freeWeight += tokens.weightOf(old.tokens[run.old + offset]!);
    }
    const support = freeWeight === run.weight ? run.support : 0;
    // If other runs have most of it, it is a copy, and its remainder was rewritten or removed in the original.
    const isCopy =
      run.weight - freeWeight > Math.max(freeWeight, HEAVIEST_OVERLAP) &&
      freeWeight + run.support < 2 * needed;
    if (first < 0 || isCopy || freeWeight + support < needed) {
      this.#raiseDoubts(run);
      return false;
    }
    for (let offset = first; offset <= last; offset++) if (isFree(offset)) this.#link(run, offset);
    this.#shareOverlap(run, first - 1, -1);
    this.#shareOverlap(run, last + 1, 1);
    return true;
  }

  #holderOf(name: SideName, run: Run, offset: number): Run | undefined {
    return this.#holders[name].get(run[name] + offset);
  }

  #link(run: Run, offset: number): void {
    const [oldAt, newAt] = [run.old + offset, run.new + offset];
    this.#sides.old.partners[oldAt] = newAt;
    this.#sides.new.partners[newAt] = oldAt;
    this.#holders.old.set(oldAt, run);
    this.#holders.new.set(newAt, run);
  }

  /** Parts a line from its partner, and leaves both in a state. */
  #part(name: SideName, at: number, state: typeof FREE | typeof AMBIGUOUS): void {
    const [side, other] = [this.#sides[name], this.#sides[OTHER[name]]];
    const partner = side.partners[at]!;
    side.partners[at] = state;
    if (partner < 0) return;
    other.partners[partner] = state;
    if (state === FREE) this.#holders[OTHER[name]].delete(partner);
  }

  /** A run that has lost its lines to one that is hardly better shows that they are ambiguous. */
  #raiseDoubts(run: Run): void {
    for (let offset = 0; offset < run.length; offset++) {
      const rivals = [this.#holderOf('old', run, offset), this.#holderOf('new', run, offset)];
      const best = Math.max(...rivals.map((rival) => (rival ? scoreOf(rival) : -Infinity)));
      if (best === -Infinity || best - scoreOf(run) >= CLEAR_LEAD) continue;
      this.#part('old', run.old + offset, AMBIGUOUS);
      this.#part('new', run.new + offset, AMBIGUOUS);
    }
  }

  /**
   * Code that is added or removed may end as the code before it does, in a brace and a blank line, say. The runs above
   * and below then both reach over those lines. They part where a block most likely starts.
   */
  #shareOverlap(run: Run, start: number, step: 1 | -1): void {
    if (start < 0 || start >= run.length) return;
    const name = this.#holderOf('old', run, start) ? 'old' : 'new';
    const [side, other] = [this.#sides[name], this.#sides[OTHER[name]]];
    const rival = this.#holderOf(name, run, start);
    const offsets: number[] = [];
    for (let offset = start; offset >= 0 && offset < run.length; offset += step) {
      const isContested =
        this.#holderOf(name, run, offset) === rival && side.partners[run[name] + offset]! >= 0;
      if (!isContested || other.partners[run[OTHER[name]] + offset] !== FREE) break;
      offsets.push(offset);
    }

    // `costs[n]` is that of the run taking its first n contested lines. Indentation that has stayed the same counts most.
    let misfits = 0;
    const costs = [side.costOfCut(run[name] + start + (step < 0 ? 1 : 0))];
    for (const offset of offsets) {
      const at = run[name] + offset;
      const differs = (partner: number): number => Number(side.lines[at] !== other.lines[partner]);
      misfits += differs(run[OTHER[name]] + offset) - differs(side.partners[at]!);
      costs.push(misfits * 100 + side.costOfCut(at + (step < 0 ? 0 : 1)));
    }
    const weight = offsets.reduce(
      (sum, offset) => sum + this.#sides.tokens.weightOf(side.tokens[run[name] + offset]!),
      0,
    );
    const least = costs.reduce((a, b) => Math.min(a, b));
    const [surely, perhaps] =
      weight > HEAVIEST_OVERLAP ? [0, offsets.length] : [costs.indexOf(least), costs.lastIndexOf(least)];
    for (const [count, offset] of offsets.slice(0, perhaps).entries()) {
      this.#part(name, run[name] + offset, count < surely ? FREE : AMBIGUOUS);
      if (count < surely) this.#link(run, offset);
    }
  }
}

/** Pairs the lines of the runs that score at least `needed`, best first. Returns whether any did. */
export function settle(sides: Sides, runs: readonly Run[], needed: number): boolean {
  const settlement = new Settlement(sides);
  const offered = runs.filter((run) => scoreOf(run) >= needed).toSorted((a, b) => scoreOf(b) - scoreOf(a));
  return offered.filter((run) => settlement.offer(run, needed)).length > 0;
}
