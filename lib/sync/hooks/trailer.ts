import { readFileSync, writeFileSync } from 'node:fs';
import { readIfPresent, removeIfPresent } from '../../git/files.ts';
import { git } from '../../git/process.ts';
import { withSuffix } from '../../model/ids.ts';
import { parseTrailers } from '../../model/trailers.ts';
import { foremost, startedHere } from '../../store/current-task.ts';
import { findId } from '../../store/resolve-id.ts';
import type { View } from '../../store/view.ts';

/** Where `git commit --verbose` starts the diff. */
const SCISSORS = /^\S+ -{24} >8 -{24}$[^]*/m;

/**
 * Adds `Task:` to a commit message, if one task is started here and the message names no task itself.
 * `source` is where git says that the message comes from, before any editing.
 */
export function addTrailer(view: View, file: string, source: string | undefined): void {
  const { repository, index } = view;
  const [row, another] = foremost(index, startedHere(repository, index));
  if (row === undefined || another !== undefined) return;

  // In a message that saw no editor, a line that starts with # is no comment.
  const settings = source === 'message' ? ['-c', 'core.commentChar=\x01'] : [];
  const message = git(
    repository,
    [...settings, 'stripspace', '--strip-comments'],
    readFileSync(file, 'utf8').replace(SCISSORS, ''),
  );
  const templateFile = `${repository.gitDir}/NEXUS_TEMPLATE`;
  if (source === 'template') return writeFileSync(templateFile, message);
  const isUntouched = source === undefined && readIfPresent(templateFile) === message;
  removeIfPresent(templateFile);
  // An empty message, or an untouched template, calls the commit off, and a trailer would make it go through.
  if (isUntouched || message.replace(/^Signed-off-by:.*/gm, '').trim() === '') return;
  if (
    parseTrailers(message).some(
      ({ action, ids }) => action === 'links' || ids.some((id) => findId(index, id) !== undefined),
    )
  )
    return;

  const { uid, slug } = index.task(row);
  const id = index.isPrivate(row) ? uid : withSuffix(slug, uid);
  git(repository, [
    ...settings,
    'interpret-trailers',
    '--in-place',
    '--no-divider',
    '--where=end',
    '--if-missing=add',
    `--trailer=Task: ${id}`,
    '--',
    file,
  ]);
}
