import type { CommitFiles } from '../git/commit-files.ts';
import { askGit } from '../git/process.ts';
import { readRef } from '../git/refs.ts';
import { searchForStandalone, type Repository } from '../git/repository.ts';
import { NexusError, systemCode } from '../model/errors.ts';
import { assertSupported } from '../model/format.ts';
import { repositoryOf, type Context } from './context.ts';
import { IndexDamaged } from './index/index-file.ts';
import { TaskIndex } from './index/task-index.ts';
import { TASKS_REF } from './layout.ts';
import { lockIfFree } from './lock.ts';
import { View } from './view.ts';

export function tipOf(repository: Repository): string {
  const tip = readRef(repository, TASKS_REF);
  if (tip !== undefined) return tip;
  const standalone = repository.standalone ? undefined : searchForStandalone(repository.cwd);
  throw new NexusError(
    'not_initialized',
    `Nexus is not set up in ${repository.root}`,
    standalone
      ? `To bring in the standalone tasks, run: git fetch ${standalone.gitDir} ${TASKS_REF}:${TASKS_REF}`
      : 'Run `nexus init`. It also fetches the tasks that the remote has.',
  );
}

/** Runs work that only keeps the disposable index, which a read-only or full disk may refuse. */
export function ifWritable(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (systemCode(error) === undefined && !(error instanceof IndexDamaged)) throw error;
  }
}

/** Lends out the index at `tip`. If it proves damaged on the way, `use` runs again on one built afresh. */
export async function withIndex<T>(
  context: Context,
  repository: Repository,
  tip: string,
  use: (index: TaskIndex, refreshed: boolean) => T | Promise<T>,
): Promise<T> {
  const attempt = async (index: TaskIndex): Promise<T> => {
    try {
      const stale = index.tip !== tip;
      // The tip that the index was built from may have been pruned since.
      if (stale && index.tip && askGit(repository, ['cat-file', '-e', `${index.tip}^{tree}`]) === undefined) {
        throw new IndexDamaged();
      }
      if (stale) await (await import('./index/refresh.ts')).refreshIndex(context, repository, index, tip);
      assertSupported(index.format, 'read');
      return await use(index, stale);
    } finally {
      index.close();
    }
  };
  try {
    return await attempt(TaskIndex.open(repository));
  } catch (error) {
    if (error instanceof IndexDamaged) return attempt(TaskIndex.empty(repository));
    throw error;
  }
}

/** Reads the tasks as they are now or, given `at`, as they were at that revision or date. Readers never wait. */
export async function read<T>(
  context: Context,
  use: (view: View) => T | Promise<T>,
  at?: string,
): Promise<T> {
  const repository = repositoryOf(context);
  const now = tipOf(repository);
  const tip = at === undefined ? now : (await import('./revision.ts')).resolveTip(context, repository, at);
  return withIndex(context, repository, tip, async (index, refreshed) => {
    try {
      return await use(new View(context, repository, index));
    } catch (error) {
      refreshed &&= !(error instanceof IndexDamaged);
      throw error;
    } finally {
      if (refreshed && tip === now) keepIndex(repository, index, tip);
    }
  });
}

function keepIndex(repository: Repository, index: TaskIndex, tip: string): void {
  ifWritable(() => {
    const release = lockIfFree(repository);
    try {
      if (release) index.stage()(tip);
    } finally {
      release?.();
    }
  });
}

/** Lends out the files behind a view, for what the index does not hold: events and their history. */
export async function withFiles<T>(view: View, use: (files: CommitFiles) => Promise<T>): Promise<T> {
  const [{ withObjects }, { CommitFiles }] = await Promise.all([
    import('../git/objects.ts'),
    import('../git/commit-files.ts'),
  ]);
  return withObjects(view.repository, view.index.tip, (objects) =>
    use(new CommitFiles(objects, view.index.tip)),
  );
}
