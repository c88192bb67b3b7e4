import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { NexusError } from '../../model/errors.ts';
import type { Context } from '../../store/context.ts';
import { read } from '../../store/snapshot.ts';
import { onPath } from '../text-file.ts';
import { Allowance, type NewFile } from './attach.ts';

export interface Sources {
  files: NewFile[];
  /** The hidden files and folders that were left out. */
  skipped: string[];
}

/** Reads files and folders of this machine. `pathFor` gives each its path from its own name. */
export async function readSources(
  context: Context,
  sources: readonly string[],
  pathFor: (name: string) => string,
  includeHidden = false,
): Promise<Sources> {
  const allowance = new Allowance(await read(context, ({ index }) => index.project.attachmentLimits));
  const [found, skipped]: [{ path: string; file: string }[], string[]] = [[], []];
  const walk = (file: string, path: string): void => {
    const stats = onPath('read', file, () => lstatSync(file));
    if (stats.isFile()) {
      allowance.take(path, stats.size);
      found.push({ path, file });
    } else if (stats.isDirectory()) {
      allowance.enter(path);
      for (const name of onPath('read', file, () => readdirSync(file)).toSorted()) {
        if (name.startsWith('.') && !includeHidden) skipped.push(`${path}/${name}`);
        else walk(join(file, name), `${path}/${name}`);
      }
    } else {
      // A link could bring in any file of this machine.
      const kind = stats.isSymbolicLink() ? 'a symbolic link' : 'neither a file nor a folder';
      throw new NexusError(
        'unsafe_path',
        `${file} is ${kind}`,
        'Attach the file itself. Nothing was changed.',
      );
    }
  };
  for (const file of sources.map((source) => resolve(context.cwd, source)))
    walk(file, pathFor(basename(file)));
  return {
    files: found.map(({ path, file }) => ({ path, content: onPath('read', file, () => readFileSync(file)) })),
    skipped,
  };
}
