/** What revisions, comments, verdicts, reports and checks have in common. */
import { compareText } from '../collections.ts';
import { isTime } from '../event.ts';
import { asCount, asText, isObject, type JsonObject } from '../json.ts';
import type { Registers } from '../registers.ts';

export type Stamp = {
  author: string;
  time: string;
  /** The time in milliseconds, raised above that of every record of its kind that its author had seen. So no wrong clock reorders them. */
  order: number;
};

export interface Stamped extends Stamp {
  id: string;
}

export function byOrder(a: Stamped, b: Stamped): number {
  return a.order - b.order || compareText(a.id, b.id);
}

/** The stamp of a record that comes after those `seen`. */
export function stampAfter(seen: readonly Pick<Stamp, 'order'>[], author: string, now: number): Stamp {
  const order = seen.reduce((least, record) => Math.max(least, record.order + 1), now);
  return { author, time: new Date(now).toISOString(), order };
}

/** The records of a family, oldest first. One without a time, or that `read` cannot use, counts as absent. */
export function stampedIn<Rest>(
  registers: Registers,
  family: string,
  read: (value: JsonObject, id: string) => Rest | undefined,
): (Stamped & Rest)[] {
  const records = registers.records(family).flatMap(([id, winner]) => {
    // Of two clones that made the same record, the first made it.
    const rivals =
      family === 'revision'
        ? registers
            .heads(`${family}/${id}`)
            .map(({ event }) => event.set![`${family}/${id}`])
            .filter(isObject)
        : [];
    const value = rivals.reduce(
      (first, rival) => (Number(rival.order) < Number(first.order) ? rival : first),
      winner,
    );
    const rest = /^[\da-f]{8,16}$/.test(id) ? read(value, id) : undefined;
    if (!rest || !isTime(value.time)) return [];
    return [
      { id, author: asText(value.author) ?? '', time: value.time, order: asCount(value.order) ?? 0, ...rest },
    ];
  });
  return records.toSorted(byOrder);
}

/** Gives each record its own number. Where two clones took the same one, the later record gets a new one. */
export function distinctNumbers(wanted: readonly number[]): number[] {
  let highest = wanted.reduce((a, b) => Math.max(a, b), 0);
  const taken = new Set<number>();
  return wanted.map((number) => (taken.size < taken.add(number).size ? number : ++highest));
}
