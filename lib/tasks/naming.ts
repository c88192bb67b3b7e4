import { NexusError } from '../model/errors.ts';
import type { Values } from '../model/event.ts';
import { slugOf, withSuffix } from '../model/ids.ts';
import { asText } from '../model/json.ts';
import { isTaken } from '../store/resolve-id.ts';
import type { Transaction } from '../store/transaction.ts';
import type { Target } from './targets.ts';

/** A slug that no other task answers to: the wanted one, with the uid's prefix added if need be. */
export function freeSlug({ index }: Transaction, wanted: string, uid: string, row?: number): string {
  return isTaken(index, wanted, row) ? withSuffix(wanted, uid) : wanted;
}

/** The id that the user asked for, which unlike a title's slug is never altered. */
export function chosenSlug({ index }: Transaction, id: string, row?: number): string {
  if (!isTaken(index, id, row)) return id;
  throw new NexusError(
    'id_taken',
    `another task has the id '${id}'`,
    `Choose another, or see it with \`nexus show ${id}\`.`,
  );
}

/** The values that give a task a new title and the id that goes with it. The former id stays as an alias. */
export function renaming(transaction: Transaction, { row, uid }: Target, title: string, id?: string): Values {
  const registers = transaction.registers(uid);
  if (id === undefined && slugOf(title) === slugOf(asText(registers.get('title')) ?? '')) return { title };
  const slug =
    id === undefined ? freeSlug(transaction, slugOf(title), uid, row) : chosenSlug(transaction, id, row);
  const former = asText(registers.get('slug'));
  if (former === null || former === slug) return { title, slug };
  // A slug that two tasks shared goes to the one that keeps it.
  const alias = isTaken(transaction.index, former, row) ? withSuffix(former, uid) : former;
  return { title, slug, [`alias/${alias}`]: true, [`alias/${slug}`]: null };
}
