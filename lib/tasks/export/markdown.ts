import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, replaceFile } from '../../git/files.ts';
import { NexusError } from '../../model/errors.ts';
import { withSuffix } from '../../model/ids.ts';
import { renderTask } from '../../model/task-file.ts';
import type { View } from '../../store/view.ts';

const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const LONGEST_NAME_BYTES = 200;

/** Writes a file for each task. It replaces only files that are an export of the same task, and returns the names of the other Markdown files there. */
export function writeMarkdownFolder(view: View, rows: number[], folder: string): string[] {
  const ids = view.ids(rows);
  const idByUid = new Map(rows.map((row, at) => [view.index.uidOf(row), ids[at]!]));
  // A task outside the export is named by its uid, which no other task can come to answer to.
  const nameOf = (uid: string): string => idByUid.get(uid) ?? uid;
  const files = view.index.tasks(rows).map((task, at) => {
    const id = ids[at]!;
    const name =
      RESERVED_ON_WINDOWS.test(id) || Buffer.byteLength(id) > LONGEST_NAME_BYTES
        ? withSuffix('task', task.uid)
        : id;
    const path = join(folder, `${name}.md`);
    if (readIfPresent(path)?.includes(task.uid) === false) {
      throw new NexusError(
        'file_error',
        `${path} exists, and is not an export of that task`,
        'Nothing was written. Export to another folder.',
      );
    }
    return { path, text: renderTask(task, nameOf, id) };
  });
  mkdirSync(folder, { recursive: true });
  for (const [at, { path, text }] of files.entries()) {
    replaceFile(path, text);
    view.context.progress?.('Writing files', at + 1, files.length);
  }
  const written = new Set(files.map(({ path }) => path));
  return readdirSync(folder).filter((name) => name.endsWith('.md') && !written.has(join(folder, name)));
}
