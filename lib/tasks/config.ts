import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import type { Project } from '../model/project.ts';
import { queryTest } from '../model/match.ts';
import { didYouMean } from '../model/suggest.ts';
import { PROJECT } from '../store/layout.ts';
import { CLI_ONLY, defineOperation } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import * as inputs from './inputs.ts';
import { termsOf } from './select.ts';

export type Settings = Record<string, string | null>;

function settingsOf({ name, rules, queries }: Project): Settings {
  return { name, rules, ...Object.fromEntries(queries.map((saved) => [`query.${saved.name}`, saved.query])) };
}

function registerOf(key: string): string {
  if (/^(name|rules|query\.[^\s"'!=<>]+)$/.test(key)) return key.replace('.', '/');
  throw new NexusError(
    'invalid_input',
    `there is no setting '${key}'`,
    `${didYouMean(key, ['name', 'rules'])}The settings are name, rules and query.NAME`,
  );
}

/** Reads the shared settings or, given a key, that one. With a value it sets it first; null unsets it. */
export const configure = defineOperation({
  name: 'config',
  input: v.strictObject({
    key: v.optional(inputs.name('key')),
    value: v.nullish(inputs.filledText('value')),
  }),
  surfaces: CLI_ONLY,
  async run(context, { key, value }): Promise<Settings> {
    if (key === undefined) return read(context, (view) => settingsOf(view.index.project));
    const register = registerOf(key);
    if (value === undefined)
      return read(context, (view) => ({ [key]: settingsOf(view.index.project)[key] ?? null }));

    const { write } = await import('../store/write.ts');
    return write(context, { operation: 'config' }, async (transaction) => {
      if (value && key.startsWith('query.')) queryTest(termsOf(transaction.view, value), transaction.view);
      await transaction.load([PROJECT]);
      transaction.set(PROJECT, { [register]: value });
      return { [key]: value };
    });
  },
});
