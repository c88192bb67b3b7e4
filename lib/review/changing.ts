import type { Values } from '../model/event.ts';
import { stampAfter, type Stamp } from '../model/review/records.ts';
import { localSubject } from '../store/layout.ts';
import type { Transaction } from '../store/transaction.ts';
import { Review } from './review.ts';

/** A task's review as the transaction has it so far. */
export async function reviewIn(transaction: Transaction, id: string): Promise<Review> {
  const { view, index, stores, actor } = transaction;
  const row = view.resolve(id);
  return new Review(view, stores, row, actor.name, await transaction.eventsWithLocal(index.uidOf(row)));
}

/** Writes to the task, or to its part that stays in this clone. Returns whether anything differed. */
export function setIn(transaction: Transaction, { uid }: Review, local: boolean, values: Values): boolean {
  const entries = Object.entries(values);
  // This clone's value stands in front of the shared one, so it has to go when that is set, and that has to go with it.
  const [here, there] = local
    ? [entries, entries.filter(([, value]) => value === null)]
    : [entries.map(([name]) => [name, null]), entries];
  return [
    transaction.set(localSubject(uid), Object.fromEntries(here)),
    transaction.set(uid, Object.fromEntries(there)),
  ].includes(true);
}

export function stampIn({ actor, startedAt }: Transaction, seen: readonly Pick<Stamp, 'order'>[]): Stamp {
  return stampAfter(seen, actor.name, startedAt);
}

/** An id for a comment, a verdict, a report or a check: short enough to type, as it has only its task to be unique in. */
export function newRecordId({ context }: Transaction): string {
  return context.randomHex(8);
}
