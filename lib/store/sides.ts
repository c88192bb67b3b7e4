/** A repository has two stores of one format: the shared one in its own ref, and a private one that no push can reach. */
import { join } from 'node:path';
import { statIfPresent } from '../git/files.ts';
import { git } from '../git/process.ts';
import { readRef } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { localFolder, TASKS_REF } from './layout.ts';

/** Shared first. It is written first and read first, so half way through `publish` a task is in both, and counts as shared. */
export const SIDES = ['shared', 'private'] as const;
export type Side = (typeof SIDES)[number];

/** The commit of each store that exists. */
export type Tips = Partial<Record<Side, string | undefined>>;

export function sameTips(a: Tips, b: Tips): boolean {
  return a.shared === b.shared && a.private === b.private;
}

export function repositoryFor(repository: Repository, side: Side): Repository {
  if (side === 'shared') return repository;
  const gitDir = join(localFolder(repository), 'private.git');
  const env = {
    ...repository.env,
    GIT_COMMON_DIR: undefined,
    GIT_OBJECT_DIRECTORY: undefined,
    GIT_WORK_TREE: undefined,
  };
  return { ...repository, gitDir, commonDir: gitDir, objectsDir: join(gitDir, 'objects'), env };
}

function hasPrivateStore(repository: Repository): boolean {
  return statIfPresent(`${localFolder(repository)}/private.git/HEAD`) !== undefined;
}

export function readTips(repository: Repository): Tips {
  return {
    shared: readRef(repository, TASKS_REF),
    private: hasPrivateStore(repository)
      ? readRef(repositoryFor(repository, 'private'), TASKS_REF)
      : undefined,
  };
}

export function ensurePrivateStore(repository: Repository): void {
  if (hasPrivateStore(repository)) return;
  const format = git(repository, ['rev-parse', '--show-object-format']);
  git(repositoryFor(repository, 'private'), [
    'init',
    '--quiet',
    '--bare',
    '--template=',
    `--object-format=${format}`,
  ]);
}
