import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import type { Values } from '../model/event.ts';
import { defineMutation } from '../store/mutation.ts';
import type { Transaction } from '../store/transaction.ts';
import * as inputs from './inputs.ts';
import { changeTask, type Target } from './targets.ts';

const noteInput = v.pipe(
  v.strictObject({
    id: inputs.taskId(),
    text: v.optional(inputs.filledText('note')),
    /** The note to rewrite, or to remove: its number from 1, or its id, which no other note's arrival can shift. */
    edit: v.optional(v.union([inputs.count('the note’s number'), v.string()])),
    remove: v.optional(v.union([inputs.count('the note’s number'), v.string()])),
  }),
  v.check(
    ({ text, edit, remove }) => remove === undefined || (text ?? edit) === undefined,
    'removing a note takes no text, and no edit',
  ),
  v.check(({ text, remove }) => (text ?? remove) !== undefined, 'the note has no text'),
);

export function noteNumbered<Item extends { id: string }>(
  notes: readonly Item[],
  number: number | string,
  id: string,
): Item {
  const note = typeof number === 'string' ? notes.find((one) => one.id === number) : notes[number - 1];
  if (note) return note;
  throw new NexusError(
    'invalid_input',
    `there is no note ${number}: the task has ${notes.length}`,
    `Run \`nexus show ${id}\` to see their numbers.`,
  );
}

/** The values that add a note by the actor. */
export function newNote(transaction: Transaction, uid: string, text: string): Values {
  // The count in the name orders notes whose times are equal.
  const count = String(transaction.registers(uid).writes.length).padStart(6, '0');
  return {
    [`note/${count}-${transaction.id}`]: {
      author: transaction.actor.name,
      time: transaction.nextTime(uid),
      text,
    },
  };
}

function noteValues(
  transaction: Transaction,
  { row, uid }: Target,
  input: v.InferOutput<typeof noteInput>,
): Values {
  const { text, edit, remove } = input;
  const number = edit ?? remove;
  if (number === undefined) return newNote(transaction, uid, text!);
  const { id, author, time } = noteNumbered(transaction.index.task(row).notes, number, input.id);
  return { [`note/${id}`]: text === undefined ? null : { author, time, text } };
}

export const noteTask = defineMutation({
  name: 'note',
  input: noteInput,
  apply: (transaction, input) =>
    changeTask(transaction, input.id, (target) =>
      transaction.set(target.uid, noteValues(transaction, target, input)),
    ),
});
