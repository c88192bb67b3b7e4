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
  // This clone's value would otherwise go on standing in front of the shared one.
  const cleared = local ? values : Object.fromEntries(Object.keys(values).map((name) => [name, null]));
  const changedHere = transaction.set(localSubject(uid), cleared);
  return (!local && transaction.set(uid, values)) || changedHere;
}

export function stampIn({ actor, startedAt }: Transaction, seen: readonly Pick<Stamp, 'order'>[]): Stamp {
  return stampAfter(seen, actor.name, startedAt);
}

/** An id for a comment, a verdict, a report or a check: short enough to type, as it has only its task to be unique in. */
export function newRecordId({ context }: Transaction): string {
  return context.randomHex(8);
}
