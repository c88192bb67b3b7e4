import * as v from 'valibot';
import { defineMutation } from '../store/mutation.ts';
import * as inputs from './inputs.ts';
import { changeTasks, targetsInput } from './targets.ts';

export const setPriority = defineMutation({
  name: 'priority',
  input: v.strictObject({ ...targetsInput(), priority: inputs.priority() }),
  apply: (transaction, input) =>
    changeTasks(transaction, input, ({ uid }) => transaction.set(uid, { priority: input.priority })),
});
