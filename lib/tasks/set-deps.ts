import * as v from 'valibot';
import { defineMutation } from '../store/mutation.ts';
import { resolveId } from '../store/resolve-id.ts';
import { members } from './attributes.ts';
import { setAcyclic } from './edges.ts';
import * as inputs from './inputs.ts';
import { changeTask, uidOf } from './targets.ts';

export const setDeps = defineMutation({
  name: 'deps',
  input: v.pipe(
    v.strictObject({
      id: inputs.taskId(),
      add: inputs.list(inputs.taskId()),
      remove: inputs.list(inputs.taskId()),
      /** Replaces them all. */
      deps: v.optional(v.array(inputs.taskId())),
    }),
    v.check(
      ({ add, remove, deps }) => add.length + remove.length > 0 === (deps === undefined),
      'give --add or --remove, or else --deps or --clear',
    ),
    v.check(
      ({ add, remove }) => !add.some((id) => remove.includes(id)),
      'a dependency cannot be both added and removed',
    ),
  ),
  apply: (transaction, { id, add, remove, deps }) =>
    changeTask(transaction, id, ({ uid }) => {
      const { view, index } = transaction;
      const removed = deps
        ? transaction.registers(uid).members('dep')
        : remove.map((dep) => index.uidOf(resolveId(view, dep, 'deleted too')));
      const added = (deps ?? add).map((dep) => uidOf(transaction, dep));
      return setAcyclic(transaction, uid, {
        ...members('dep', removed, null),
        ...members('dep', added, true),
      });
    }),
});
