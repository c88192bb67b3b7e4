import * as v from 'valibot';
import { defineMutation } from '../store/mutation.ts';
import * as inputs from './inputs.ts';
import { renaming } from './naming.ts';
import { changeTask } from './targets.ts';

export const renameTask = defineMutation({
  name: 'rename',
  input: v.strictObject({ id: inputs.taskId(), title: inputs.title(), newId: v.optional(inputs.newId()) }),
  apply: (transaction, { id, title, newId }) =>
    changeTask(transaction, id, (target) =>
      transaction.set(target.uid, renaming(transaction, target, title, newId)),
    ),
});
