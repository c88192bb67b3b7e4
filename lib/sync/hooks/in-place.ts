/**
 * Hooks in the repository's own hooks folder. One that is in the way moves to a folder beside it, under the same name,
 * with links to its former neighbours, so that scripts which look at `$0` or at the files around them work on.
 */
import { lstatSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ifWritable, removeIfPresent, replaceFile, statIfPresent, uniqueName } from '../../git/files.ts';
import type { Repository } from '../../git/repository.ts';
import { HOOKS, isShim, shimFor } from './shims.ts';

export const ownFolder = (repository: Repository): string => join(repository.commonDir, 'hooks');
const asideFolder = (repository: Repository): string => join(repository.commonDir, 'hooks-before-nexus');

/** A link that leads nowhere is there too. */
const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export function installInPlace(repository: Repository): void {
  const [folder, aside] = [ownFolder(repository), asideFolder(repository)];
  mkdirSync(folder, { recursive: true });
  for (const hook of HOOKS) {
    const [path, kept] = [join(folder, hook), join(aside, hook)];
    if (isThere(path) && !isShim(path)) {
      mkdirSync(aside, { recursive: true });
      // A hook manager has written over our shim, so what was kept before is out of date. It is still not ours to delete.
      if (isThere(kept)) renameSync(kept, `${kept}.replaced-${uniqueName()}`);
      renameSync(path, kept);
    }
    replaceFile(path, shimFor(repository, hook, folder, { path: aside, beside: true }), { mode: 0o755 });
  }
  if (!isThere(aside)) return;
  for (const name of readdirSync(folder).filter(
    (file) => !file.endsWith('.sample') && !isShim(join(folder, file)),
  )) {
    // Windows may not allow links.
    if (!isThere(join(aside, name)))
      ifWritable(() => symlinkSync(join('..', 'hooks', name), join(aside, name)));
  }
}

export function uninstallInPlace(repository: Repository): void {
  const [folder, aside] = [ownFolder(repository), asideFolder(repository)];
  for (const hook of HOOKS) {
    const [path, kept] = [join(folder, hook), join(aside, hook)];
    if (isShim(path)) removeIfPresent(path);
    if (isThere(kept) && !isThere(path)) renameSync(kept, path);
  }
  if (!statIfPresent(aside)) return;
  for (const name of readdirSync(aside)) {
    const path = join(aside, name);
    if (lstatSync(path).isSymbolicLink() && readlinkSync(path) === join('..', 'hooks', name))
      removeIfPresent(path);
  }
  if (readdirSync(aside).length === 0) rmdirSync(aside);
}
