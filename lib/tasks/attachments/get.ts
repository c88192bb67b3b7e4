import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as v from 'valibot';
import { statIfPresent } from '../../git/files.ts';
import type { Attachment } from '../../model/attachments.ts';
import { NexusError } from '../../model/errors.ts';
import { CLI_ONLY, defineOperation } from '../../store/operation.ts';
import { read, withFiles } from '../../store/snapshot.ts';
import * as inputs from '../inputs.ts';
import { onPath } from '../text-file.ts';
import { attachmentsAt, contentsOf } from './stored.ts';

export const getAttachment = defineOperation({
  name: 'attachment get',
  input: v.strictObject({ id: inputs.taskId(), path: v.string() }),
  // A page gets attachments from an origin of their own.
  surfaces: ['cli', 'mcp'],
  run: (context, { id, path }) =>
    read(context, async (view): Promise<Attachment & { content: Buffer }> => {
      const row = view.resolve(id);
      const { found, isFolder } = attachmentsAt(view, row, path);
      if (isFolder)
        throw new NexusError(
          'invalid_input',
          `${path} is a folder`,
          'Name a file in it, or save it whole with --output DIR.',
        );
      const [content] = await withFiles(view, (stores) => contentsOf(view, stores, row, found));
      return { ...found[0]!, content: content! };
    }),
});

/** Copies an attachment, or a folder of them, to `output` or, if that is a folder, into it. Returns the files that it wrote. */
export const saveAttachments = defineOperation({
  name: 'attachment get',
  input: v.strictObject({ id: inputs.taskId(), path: v.string(), output: v.string(), force: inputs.flag() }),
  surfaces: CLI_ONLY,
  run: (context, { id, path, output, force }) =>
    read(context, async (view): Promise<(Attachment & { file: string })[]> => {
      const row = view.resolve(id);
      const { found } = attachmentsAt(view, row, path);
      const depth = path.replace(/\/$/, '').split('/').length;
      const given = resolve(context.cwd, output);
      const isInto = output.endsWith('/') || statIfPresent(given)?.isDirectory();
      const saved = found.map((attachment) => {
        const names = attachment.path.split('/');
        return { ...attachment, file: join(given, ...names.slice(isInto ? depth - 1 : depth)) };
      });
      const taken = force ? undefined : saved.find(({ file }) => statIfPresent(file));
      if (taken)
        throw new NexusError(
          'exists',
          `${taken.file} exists already`,
          'Add --force to replace it. Nothing was written.',
        );

      const contents = await withFiles(view, (stores) => contentsOf(view, stores, row, found));
      for (const [at, { file }] of saved.entries()) {
        onPath('write', file, () => {
          mkdirSync(dirname(file), { recursive: true });
          writeFileSync(file, contents[at]!, { flag: force ? 'w' : 'wx' });
        });
      }
      return saved;
    }),
});
