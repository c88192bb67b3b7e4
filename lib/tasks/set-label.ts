import * as v from 'valibot';
import type { Values } from '../model/event.ts';
import { COLOR, type Label } from '../model/project.ts';
import { PROJECT } from '../store/layout.ts';
import { defineMutation } from '../store/mutation.ts';
import { spellingIn } from './attributes.ts';
import * as inputs from './inputs.ts';

const color = v.pipe(
  v.string(),
  // A shell takes an unquoted # for a comment, so it may be left out.
  v.transform((typed) => typed.replace(/^#?/, '#').toLowerCase()),
  v.regex(COLOR, ({ input }) => `'${input}' is not a colour: write it as #d73a4a`),
);

/** Describes a tag in the shared catalogue, or takes it out. No task changes. */
export const setLabel = defineMutation({
  name: 'tag',
  input: v.strictObject({
    name: inputs.name('tag'),
    color: v.nullish(color),
    description: v.nullish(inputs.text('description')),
    remove: inputs.flag(),
  }),
  async apply(transaction, input): Promise<Label> {
    await transaction.load([PROJECT]);
    const name = spellingIn(transaction.registers(PROJECT).members('label'), input.name);
    const values: Values = { [`label/${name}`]: !input.remove || null };
    for (const key of ['color', 'description'] as const) {
      if (input.remove || input[key] !== undefined)
        values[`label-${key}/${name}`] = (!input.remove && input[key]) || null;
    }
    transaction.set(PROJECT, values);
    return (
      transaction.index.project.labels.find((label) => label.name === name) ?? {
        name,
        color: null,
        description: null,
      }
    );
  },
});
