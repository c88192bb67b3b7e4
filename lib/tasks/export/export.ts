import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import * as v from 'valibot';
import { replaceFile, statIfPresent } from '../../git/files.ts';
import { isAscii } from '../../model/ids.ts';
import { CLI_ONLY, defineOperation } from '../../store/operation.ts';
import { read } from '../../store/snapshot.ts';
import * as inputs from '../inputs.ts';
import { selectRows } from '../select.ts';
import { onPath } from '../text-file.ts';

export const EXPORT_FORMATS = ['nexus', 'markdown', 'csv'] as const;

export interface Exported {
  format: (typeof EXPORT_FORMATS)[number];
  tasks: number;
  /** How many private tasks it does not hold. */
  leftOut: number;
  /** Where it was written or, if no path was given, what it holds. */
  path?: string;
  content?: string;
  /** The Markdown files in the folder that are not of this export, such as those of tasks renamed since an earlier one. */
  others?: string[];
}

function writeFile(path: string, content: string): void {
  // A device or a pipe is written to, not replaced.
  if (statIfPresent(path)?.isFile() === false) writeFileSync(path, content);
  else replaceFile(path, content, { flush: true });
}

export const exportTasks = defineOperation({
  name: 'export',
  input: v.pipe(
    v.strictObject({
      format: inputs.choice('format to export', EXPORT_FORMATS),
      path: v.optional(inputs.filledText('path')),
      where: v.optional(inputs.filledText('query')),
      private: inputs.flag(),
    }),
    v.check(
      ({ format, path }) => format !== 'markdown' || path !== undefined,
      'name the folder to write the Markdown files to',
    ),
    v.check(
      ({ format, where }) => format !== 'nexus' || where === undefined,
      'the nexus format holds everything, so it takes no query',
    ),
  ),
  surfaces: CLI_ONLY,
  run: (context, { format, where = '', ...input }) =>
    read(context, async (view): Promise<Exported> => {
      const matching = selectRows(view, { query: where, all: true, repo: true }).rows;
      const rows = matching.filter((row) => input.private || !view.index.isPrivate(row));
      const exported = { format, tasks: rows.length, leftOut: matching.length - rows.length };
      const path = resolve(context.cwd, input.path ?? '');
      if (format === 'markdown') {
        const { writeMarkdownFolder } = await import('./markdown.ts');
        return {
          ...exported,
          path,
          others: onPath('write', path, () => writeMarkdownFolder(view, rows, path)),
        };
      }
      const content =
        format === 'csv'
          ? (await import('./csv.ts')).csvOf(view, rows)
          : await (await import('./nexus.ts')).archiveOf(view, input.private);
      if (input.path === undefined) return { ...exported, content };
      // Without a byte order mark, Excel misreads anything but ASCII.
      onPath('write', path, () =>
        writeFile(path, format === 'csv' && !isAscii(content) ? `\ufeff${content}` : content),
      );
      return { ...exported, path };
    }),
});
