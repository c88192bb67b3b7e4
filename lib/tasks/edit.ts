import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { defineMutation } from '../store/mutation.ts';
import { attributesInput, valuesOf } from './attributes.ts';
import { setAcyclic } from './edges.ts';
import * as inputs from './inputs.ts';
import { changeTasks, targetsInput } from './targets.ts';

export const editTasks = defineMutation({
  name: 'edit',
  input: v.strictObject({
    ...targetsInput(),
    ...attributesInput(),
    append: v.optional(inputs.filledText('text to append')),
  }),
  apply(transaction, input) {
    const values = valuesOf(transaction, input);
    const { append } = input;
    return changeTasks(transaction, input, ({ uid }) => {
      const changed = setAcyclic(transaction, uid, values);
      if (append === undefined) return changed;
      if (transaction.registers(uid).body.text.length + append.length > LIMITS.textCharacters) {
        throw new NexusError(
          'too_large',
          `that would take the body past ${LIMITS.textCharacters} characters`,
          'Add it with `nexus note`.',
        );
      }
      transaction.append(uid, append);
      return true;
    });
  },
});
