import * as v from 'valibot';
import type { Values } from '../model/event.ts';
import { foldCase } from '../model/ids.ts';
import type { Registers } from '../model/registers.ts';
import { defineMutation } from '../store/mutation.ts';
import { members, spellingIn } from './attributes.ts';
import * as inputs from './inputs.ts';
import { changeTasks, targetsInput } from './targets.ts';

/** The values that add and remove tags, which match in any case. */
export function tagging(registers: Registers, add: readonly string[], remove: readonly string[]): Values {
  const present = registers.members('tag');
  const unwanted = new Set(remove.map(foldCase));
  const [removed, kept] = [true, false].map((goes) =>
    present.filter((tag) => unwanted.has(foldCase(tag)) === goes),
  );
  return {
    ...members('tag', removed!, null),
    ...members(
      'tag',
      add.map((tag) => spellingIn(kept!, tag)),
      true,
    ),
  };
}

export const setTags = defineMutation({
  name: 'tags',
  input: v.pipe(
    // An imported tag may hold spaces, and can still be removed.
    v.strictObject({
      ...targetsInput(),
      add: inputs.list(inputs.tag()),
      remove: inputs.list(inputs.name('tag')),
    }),
    v.check(({ add, remove }) => add.length + remove.length > 0, 'name a tag to add or to remove'),
    v.check(
      ({ add, remove }) => !add.some((tag) => remove.includes(tag)),
      'a tag cannot be both added and removed',
    ),
  ),
  apply: (transaction, input) =>
    changeTasks(transaction, input, ({ uid }) =>
      transaction.set(uid, tagging(transaction.registers(uid), input.add, input.remove)),
    ),
});
