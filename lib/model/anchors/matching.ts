/**
 * Finds which line of a later version each line of an earlier one has become. Lines match if only their indentation differs.
 * It takes the surest evidence first:
 *
 * 0. Long stretches that have stayed as they were.
 * 1. Runs of several lines, around one that each version of the file has once.
 * 2. In each gap between matched lines, runs that the gap's edges support.
 * 3. Other runs in the file: moved blocks.
 * 4. Runs between the lines that any file has lost and those that any has gained.
 */
import type { Lines } from '../diff/lines.ts';
import { isLooseEnd, isStray } from './plausibility.ts';
import { likeness, runsAmong, type Run, type Sides } from './runs.ts';
import { settle } from './settle.ts';
import { AMBIGUOUS, FREE, Side, Tokens } from './side.ts';
import { unchangedStretches } from './unchanged.ts';

/** The score that a run needs with nothing around it: about one long line, or two short ones. */
const STANDS_ALONE = 20;
/** The score that it needs in a gap, and what it gains there for each sign that it has stayed in place. */
const IN_GAP = 12;
const SIGN = 8;
/** Each pass matches in the smaller gaps that the last has left. */
const MOST_PASSES = 6;

export interface LinePlace {
  /** Files and lines count from 0. */
  file: number;
  line: number;
}

export class Matching implements Sides {
  readonly old = new Side();
  readonly new = new Side();
  readonly tokens = new Tokens();

  readonly #oldFiles: Lines[] = [];

  /** Matches two versions of a file, and returns its number. */
  add(before: Lines, after: Lines): number {
    const { old, new: now, tokens } = this;
    const addBorders = (oldNumber: number, newNumber: number): void => {
      const [oldAt, newAt] = [old.addBorder(oldNumber), now.addBorder(newNumber)];
      [old.partners[oldAt], now.partners[newAt]] = [newAt, oldAt];
    };
    this.#oldFiles.push(before);
    old.starts.push(old.lines.length);
    now.starts.push(now.lines.length);
    addBorders(-1, -1);
    let [oldNext, newNext] = [0, 0];
    for (const stretch of [
      ...unchangedStretches(before, after),
      { old: before.length, new: after.length, length: 0 },
    ]) {
      old.addLines(before, oldNext, stretch.old, tokens);
      now.addLines(after, newNext, stretch.new, tokens);
      addBorders(stretch.old, stretch.new);
      [oldNext, newNext] = [stretch.old + stretch.length, stretch.new + stretch.length];
    }

    const [olds, news] = [
      [old.starts.at(-1)!, old.lines.length - 1] as const,
      [now.starts.at(-1)!, now.lines.length - 1] as const,
    ];
    const runs = (unique: boolean): Run[] =>
      runsAmong(this, this.old.freeBetween(...olds), this.new.freeBetween(...news), { unique });
    settle(
      this,
      runs(true).filter(({ length }) => length > 1),
      STANDS_ALONE,
    );
    this.#fillGaps(...olds);
    this.#retireRewritten(...olds);
    if (settle(this, runs(false), STANDS_ALONE)) this.#fillGaps(...olds);
    return this.old.starts.length - 1;
  }

  /** Follows blocks from one file to another. Call it once every changed file has been added. */
  matchAcrossFiles(): void {
    const free = (side: Side): number[] => side.freeBetween(0, side.lines.length - 1);
    if (settle(this, runsAmong(this, free(this.old), free(this.new)), STANDS_ALONE))
      this.#fillGaps(0, this.old.lines.length - 1);
  }

  /** Where an old line is now. */
  follow({ file, line }: LinePlace): LinePlace | undefined {
    const { old, new: now } = this;
    const at = old.placeOf(file, line);
    const partner = old.partners[at]!;
    const before = this.#oldFiles[file]!;
    if (partner < 0 || line >= before.length || isLooseEnd(this, at) || isStray(this, before, at))
      return undefined;
    return {
      file: now.starts.findLastIndex((start) => start <= partner),
      line: now.numbers[partner]! + line - old.numbers[at]!,
    };
  }

  /**
   * Where a range of old lines is now: undefined if any but a blank one is gone, or they have parted.
   * Lines that were added among them become part of it.
   */
  followRange(file: number, first: number, last: number): (LinePlace & { last: number }) | undefined {
    const places: LinePlace[] = [];
    for (let line = first; line <= last; line++) {
      const [place, previous] = [this.follow({ file, line }), places.at(-1)];
      const fits = place && (!previous || (place.file === previous.file && place.line > previous.line));
      if (fits) places.push(place);
      else if (!/^\s+$/.test(this.#oldFiles[file]!.at(line))) return undefined;
    }
    const [top, bottom] = [places[0], places.at(-1)];
    if (!top || !bottom) return undefined;
    const [oldTop, oldBottom] = [this.old.placeOf(file, first), this.old.placeOf(file, last)];
    const hasStrangers = this.new.partners
      .slice(this.new.placeOf(top.file, top.line), this.new.placeOf(top.file, bottom.line) + 1)
      .some((partner) => partner >= 0 && (partner < oldTop || partner > oldBottom));
    return hasStrangers ? undefined : { ...top, last: bottom.line };
  }

  /** A line that was edited where it stands has not moved, whatever copy of its old text there may be. */
  #retireRewritten(first: number, last: number): void {
    for (const step of [1, -1]) {
      for (let at = step > 0 ? first : last; at >= first && at <= last; at += step) {
        let [oldAt, newAt] = [at + step, this.old.partners[at]! + step];
        if (this.old.partners[at]! < 0) continue;
        for (
          ;
          this.old.partners[oldAt] === FREE &&
          this.new.partners[newAt] === FREE &&
          likeness(this, oldAt, newAt) > 0;
          oldAt += step, newAt += step
        )
          this.old.partners[oldAt] = this.new.partners[newAt] = AMBIGUOUS;
      }
    }
  }

  #fillGaps(first: number, last: number): void {
    const pending: [from: number, to: number, pass: number][] = [[first, last, 1]];
    for (const [from, to, pass] of pending) {
      for (let at = from; at <= to; at++) {
        if (this.old.partners[at] !== FREE) continue;
        const gap = this.old.freeFrom(at, 1);
        if (settle(this, this.#runsIn(gap), IN_GAP) && pass < MOST_PASSES)
          pending.push([at, gap.at(-1)!, pass + 1]);
        at += gap.length;
      }
    }
  }

  /** The runs between a gap and the free lines next to where its edges are now. */
  #runsIn(gap: number[]): Run[] {
    const [top, bottom] = [gap[0]!, gap.at(-1)!];
    const [above, below] = [this.old.partners[top - 1]!, this.old.partners[bottom + 1]!];
    const under = above < 0 ? [] : this.new.freeFrom(above + 1, 1);
    const isSameGap = above >= 0 && above + under.length + 1 === below;
    const room = isSameGap || below < 0 ? under : [...under, ...this.new.freeFrom(below - 1, -1)];
    if (room.length === 0) return [];

    const hints: [number, number][] = [];
    if (above >= 0) hints.push([top, above + 1]);
    if (below >= 0) hints.push([bottom, below - 1]);
    const runs = runsAmong(this, gap, room, { hints });
    for (const run of runs) {
      const shift = run.new - run.old;
      const [isLevelAbove, isLevelBelow] = [
        above >= 0 && shift === above + 1 - top,
        below >= 0 && shift === below - 1 - bottom,
      ];
      const signs = [
        isLevelAbove,
        isLevelBelow,
        isLevelAbove && run.old === top,
        isLevelBelow && run.old + run.length - 1 === bottom,
        isSameGap && run.length * 2 >= gap.length,
      ];
      run.support += SIGN * signs.filter(Boolean).length;
    }
    return runs;
  }
}
