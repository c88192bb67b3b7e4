import { compareText, groupBy, unique } from './collections.ts';
import type { Event } from './event.ts';

/** An event with its copies folded in, and what it names looked up. */
export interface Write {
  event: Event;
  over: Write[];
}

export function byTimeThenId(a: Event, b: Event): number {
  return compareText(a.time, b.time) || compareText(a.id, b.id);
}

/** Everything that `writes` name, directly or through others. */
export function ancestorsOf(writes: Iterable<Write>): Set<Write> {
  const ancestors = new Set<Write>();
  for (const write of writes) for (const earlier of write.over) ancestors.add(earlier);
  for (const write of ancestors) for (const earlier of write.over) ancestors.add(earlier);
  return ancestors;
}

/** Puts each write after those that it names, and otherwise keeps the given order. */
function afterAncestors(writes: Write[]): Write[] {
  const ordered: Write[] = [];
  const entered = new Set<Write>();
  // An explicit stack, as one task's chain can be thousands of events long.
  const stack = writes.toReversed().map((write) => ({ write, finished: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.finished) ordered.push(top.write);
    else if (!entered.has(top.write)) {
      entered.add(top.write);
      stack.push({ write: top.write, finished: true });
      for (const write of top.write.over.toReversed()) stack.push({ write, finished: false });
    }
  }
  return ordered;
}

/** Turns a set of events into one list of writes, the same in whatever order the events arrived. */
export function causalOrder(events: readonly Event[]): Write[] {
  if (events.length < 2) return events.map((event) => ({ event, over: [] }));

  const byName = new Map<string, Write>();
  const copiesOf = new Map<Write, Event[]>();
  for (const [name, copies] of groupBy(events.toSorted(byTimeThenId), (event) => event.key ?? event.id)) {
    const write: Write = { event: copies[0]!, over: [] };
    copiesOf.set(write, copies);
    byName.set(name, write);
    for (const copy of copies) byName.set(copy.id, write);
  }
  for (const [write, copies] of copiesOf) {
    const named = copies.flatMap((copy) => copy.over ?? []).map((name) => byName.get(name) ?? write);
    write.over = unique(named).filter((earlier) => earlier !== write);
  }
  // A clone can derive its copy after seeing a person's answer to another copy. The answer stands.
  for (const [write, copies] of copiesOf) {
    if (copies.length > 1) write.over = write.over.filter((earlier) => !ancestorsOf([earlier]).has(write));
  }
  return afterAncestors([...copiesOf.keys()]);
}
