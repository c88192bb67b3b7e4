import * as v from 'valibot';
import { currentBranch } from '../git/refs.ts';
import type { Values } from '../model/event.ts';
import type { Status } from '../model/vocabulary.ts';
import { defineMutation } from '../store/mutation.ts';
import type { Transaction } from '../store/transaction.ts';
import * as inputs from './inputs.ts';
import { changeWithKnockOn, type SettledTask } from './knock-on.ts';
import { newNote } from './note.ts';
import { loadTargets, targetsInput, type Targets } from './targets.ts';

const sharedInput = () => ({
  ...targetsInput(),
  /** A note to add with the change, such as the reason for it. */
  note: v.optional(inputs.filledText('note')),
});

async function moveTo(
  transaction: Transaction,
  input: Targets & { note?: string | undefined },
  values: Values,
): Promise<SettledTask[]> {
  return changeWithKnockOn(transaction, await loadTargets(transaction, input), ({ uid }) =>
    transaction.set(uid, {
      ...values,
      ...(input.note !== undefined && newNote(transaction, uid, input.note)),
    }),
  );
}

export const setStatus = defineMutation({
  name: 'status',
  input: v.strictObject({ ...sharedInput(), status: inputs.status() }),
  apply: (transaction, input) => moveTo(transaction, input, { status: input.status }),
});

/** Puts tasks in progress, and records this branch as where they are worked on. */
export const startTasks = defineMutation({
  name: 'start',
  input: v.strictObject(sharedInput()),
  apply(transaction, input) {
    const branch = currentBranch(transaction.view.repository);
    return moveTo(transaction, input, { status: 'in-progress', ...(branch && { branch }) });
  },
});

const shorthand = (name: string, status: Status) =>
  defineMutation({
    name,
    input: v.strictObject(sharedInput()),
    apply: (transaction, input) => moveTo(transaction, input, { status }),
  });

export const finishTasks = shorthand('done', 'done');
export const cancelTasks = shorthand('cancel', 'canceled');
export const reopenTasks = shorthand('reopen', 'todo');
