/** Checks the files and lines that people name against a revision. */
import { realpathSync } from 'node:fs';
import { isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { NexusError } from '../model/errors.ts';
import { pathOf, type RevisionFile } from '../model/review/manifest.ts';
import type { Revision } from '../model/review/standing.ts';
import type { Location, Place } from '../model/review/threads.ts';
import { didYouMean } from '../model/suggest.ts';
import type { Review } from './review.ts';

/** The ways to read a typed path: from the current folder, as git does, and from the top, as a diff shows it. */
function readingsOf({ view: { repository } }: Review, typed: string): string[] {
  const fromHere = relative(
    repository.root,
    isAbsolute(typed) ? typed : resolve(realpathSync(repository.cwd), typed),
  );
  const readings = [
    fromHere.replaceAll(sep, '/'),
    posix.normalize(typed),
    posix.normalize(typed.replaceAll('\\', '/')),
  ];
  return readings.map((path) => path.normalize());
}

/** The file that a path names, by its new name or its old one. */
export function fileNamed<File extends Pick<RevisionFile, 'old' | 'new' | 'copied'>>(
  review: Review,
  files: readonly File[],
  typed: string,
  where: string,
): File {
  for (const path of readingsOf(review, typed)) {
    const found =
      files.find((file) => pathOf(file).normalize() === path) ??
      files.find((file) => !file.copied && file.old?.path.normalize() === path);
    if (found) return found;
  }
  throw new NexusError(
    'outside_revision',
    `${typed} is not among the files that ${where} changes`,
    `${didYouMean(typed, files.map(pathOf))}\`nexus review diff ${review.id} --stat\` lists them.`,
  );
}

export interface Typed {
  file: string | null;
  line: number | null;
  endLine: number | null;
  /** By default the new one, but for a deleted file. */
  side: Location['side'] | undefined;
}

export async function locate(
  review: Review,
  revision: Revision,
  { file: typed, line, endLine, side: given }: Typed,
): Promise<Place> {
  if (typed === null) return { revision: revision.id, file: null, line: null, endLine: null, side: 'new' };
  const code = await review.code(revision.id);
  const file = fileNamed(review, code.manifest.files, typed, `revision ${revision.number}`);
  const [path, side] = [pathOf(file), given ?? (file.new ? 'new' : 'old')];
  if (line === null) return { revision: revision.id, file: path, line, endLine: null, side };

  const refuse = (message: string, hint: string): NexusError =>
    new NexusError('outside_revision', message, hint);
  const [version, last] = [file[side], endLine ?? line];
  if (!version)
    throw refuse(
      `revision ${revision.number} ${side === 'new' ? 'deletes' : 'adds'} ${path}, so it has no ${side} side`,
      `Use the ${side === 'new' ? 'old' : 'new'} side.`,
    );
  if (version.kind !== 'text')
    throw refuse(`${path} has no lines to show`, 'Leave the line out, to name the whole file.');
  if (last < line) throw refuse(`the range ${line}-${last} runs backward`, `Write it as ${last}-${line}.`);
  await code.load([version]);
  const count = code.lines(version).length;
  if (line < 1 || last > count) {
    throw refuse(
      `${path} has no line ${line < 1 ? line : last} on the ${side} side of revision ${revision.number}: it has ${count}`,
      `Lines count from 1. If the file has changed since, record it with \`nexus review start ${review.id}\`.`,
    );
  }
  return { revision: revision.id, file: path, line, endLine: last, side };
}
