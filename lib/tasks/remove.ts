import * as v from 'valibot';
import { defineMutation } from '../store/mutation.ts';
import { changeWithKnockOn } from './knock-on.ts';
import { loadTargets, targetsInput } from './targets.ts';

/** Marks tasks as deleted. Their events stay, so it can be undone. */
export const removeTasks = defineMutation({
  name: 'rm',
  input: v.strictObject({ id: targetsInput().id }),
  apply: async (transaction, input) =>
    changeWithKnockOn(transaction, await loadTargets(transaction, input), ({ uid }) =>
      transaction.set(uid, { deleted: true }),
    ),
});
