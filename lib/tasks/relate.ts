import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import { LINK_TYPES } from '../model/vocabulary.ts';
import { defineMutation } from '../store/mutation.ts';
import { validate } from '../store/operation.ts';
import * as inputs from './inputs.ts';
import { changeEach, loadTargets } from './targets.ts';

/** Adds or removes a link that never blocks. */
export const relateTasks = defineMutation({
  name: 'relate',
  input: v.strictObject({
    id: inputs.taskId(),
    type: inputs.name('type'),
    other: inputs.taskId(),
    remove: inputs.flag(),
  }),
  async apply(transaction, { id, type, other, remove }) {
    const [from, to] = await loadTargets(transaction, { id: [id, other] });
    if (!from || !to)
      throw new NexusError('invalid_input', 'a task cannot be linked to itself', 'Name two different tasks.');
    const [forward, backward] = [`link/${type}/${to.uid}`, `link/${type}/${from.uid}`];
    // An import can bring other types, and those can be removed.
    if (transaction.registers(from.uid).get(forward) === null)
      validate('relate', inputs.choice('type of link', LINK_TYPES), type);

    // "related" reads the same from both ends, so either task may hold it.
    const isHeldByOther = type === 'related' && transaction.registers(to.uid).get(backward) !== null;
    const [task] = changeEach(transaction, [from], () => {
      if (!remove) return !isHeldByOther && transaction.set(from.uid, { [forward]: true });
      const removedThere = isHeldByOther && transaction.set(to.uid, { [backward]: null });
      return transaction.set(from.uid, { [forward]: null }) || removedThere;
    });
    return task!;
  },
});
