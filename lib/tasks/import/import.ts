import { resolve } from 'node:path';
import * as v from 'valibot';
import { repositoryOf } from '../../store/context.ts';
import { CLI_ONLY, defineOperation } from '../../store/operation.ts';
import { tipsOf } from '../../store/snapshot.ts';
import { write } from '../../store/write.ts';
import * as inputs from '../inputs.ts';
import { readTextFile } from '../text-file.ts';
import { applySource } from './apply.ts';
import { applyArchive } from './nexus.ts';
import type { ImportReport, Source } from './source.ts';

export const IMPORT_FORMATS = ['beads', 'backlog', 'markdown', 'nexus'] as const;

const READERS = {
  beads: async () => (await import('./beads.ts')).readBeads,
  backlog: async () => (await import('./backlog.ts')).readBacklog,
  markdown: async () => (await import('./markdown.ts')).readMarkdown,
};

/** Brings in another tracker's tasks as one transaction. Repeating it takes only what the source has changed. */
export const importTasks = defineOperation({
  name: 'import',
  input: v.strictObject({
    format: inputs.choice('format to import', IMPORT_FORMATS),
    path: inputs.filledText('path'),
    /** Names the project, where its own name is missing or is another's too. */
    source: v.optional(inputs.name('source')),
    dryRun: inputs.flag(),
  }),
  surfaces: CLI_ONLY,
  async run(context, { format, dryRun, ...input }): Promise<ImportReport> {
    const repository = repositoryOf(context);
    tipsOf(repository);
    const path = resolve(context.cwd, input.path);
    const options = { operation: 'import', dryRun };
    if (format === 'nexus') {
      const text = readTextFile(path);
      return write(context, options, (transaction) => applyArchive(transaction, text));
    }
    const reader: (path: string, projectRoot: string) => Source = await READERS[format]();
    const source = reader(path, repository.root);
    if (input.source) for (const record of source.records) record.source = input.source;
    return write(context, options, (transaction) => applySource(transaction, format, source));
  },
});
