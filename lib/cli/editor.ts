import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureFolder, removeIfPresent, uniqueName } from '../git/files.ts';
import { messageOf, NexusError } from '../model/errors.ts';
import { repositoryOf, type Context } from '../store/context.ts';
import { localFolder } from '../store/layout.ts';
import { tipsOf } from '../store/snapshot.ts';
import { readTextFile } from '../tasks/text-file.ts';
import { runEditor } from './external.ts';

export interface Editing<Result> {
  initial: string;
  /** What `retry` needs to know of the state that was opened. It is kept beside the file. */
  opened?: object;
  save: (text: string) => Promise<Result>;
  /** The command that saves the file at this path, for when the first try fails. */
  retry: (path: string) => string;
}

export const openedPath = (path: string): string => `${path}.opened.json`;

/** Lets the user edit a text, then saves it. If that fails, what they typed stays in its file. */
export async function inEditor<Result>(
  context: Context,
  { initial, opened, save, retry }: Editing<Result>,
): Promise<Result> {
  const repository = repositoryOf(context);
  tipsOf(repository);
  ensureFolder(localFolder(repository), repository.folderMode);
  const path = join(localFolder(repository), `EDIT-${uniqueName()}.md`);
  writeFileSync(path, initial);

  let text: string | undefined;
  try {
    const succeeded = runEditor(path, repository);
    text = readTextFile(path);
    if (!succeeded)
      throw new NexusError(
        'file_error',
        'the editor failed, so nothing was saved',
        'Choose one with `git config --global core.editor`.',
      );
    const result = await save(text);
    removeIfPresent(path);
    return result;
  } catch (error) {
    if (text === initial) removeIfPresent(path);
    if (text === initial) throw error;
    const { code, hint, data } = error instanceof NexusError ? error : new NexusError('file_error', '', '');
    if (opened) writeFileSync(openedPath(path), JSON.stringify(opened));
    const quoted = /^[\w./-]+$/.test(path) ? path : `'${path}'`;
    throw new NexusError(
      code,
      messageOf(error),
      `${hint}\nYour text is kept. Mend the file, then run:\n  ${retry(quoted)}`.trim(),
      { ...data, file: path },
    );
  }
}
