/** Takes in what a plain `git fetch` or `git pull` has brought, before a command runs. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, statIfPresent } from '../../git/files.ts';
import type { Repository } from '../../git/repository.ts';
import { repositoryOf, type Context } from '../context.ts';
import { readSettings, readState, statePath } from '../local-state.ts';
import { remoteTips, TASKS_BRANCH } from './tracking.ts';

/** Whether a fetch in any worktree has named its own branches, as `git pull origin main` does, and so has passed over our refspecs. */
function wasPassedOver(repository: Repository): boolean {
  const { commonDir } = repository;
  const worktrees = join(commonDir, 'worktrees');
  const gitDirs = [
    commonDir,
    ...(statIfPresent(worktrees) ? readdirSync(worktrees).map((name) => `${worktrees}/${name}`) : []),
  ];
  const takenAt = statIfPresent(statePath(repository, 'fetched'))?.mtimeMs ?? 0;
  return gitDirs.some((gitDir) => {
    const path = `${gitDir}/FETCH_HEAD`;
    const text = (statIfPresent(path)?.mtimeMs ?? 0) > takenAt ? readIfPresent(path) : undefined;
    return text && !new RegExp(`'(refs/nexus/tasks|${TASKS_BRANCH})'|not-for-merge\\tbranch`).test(text);
  });
}

export async function takeArrivals(context: Context): Promise<void> {
  const repository = repositoryOf(context);
  const { remote } = readSettings(repository);
  if (!remote) return;
  const [tips, taken] = [remoteTips(repository, remote), readState(repository, 'fetched')];
  const mustFetch = wasPassedOver(repository);
  if (!mustFetch && tips.tasks === taken.tasks && tips.branch === taken.branch) return;
  await (await import('./receive.ts')).receiveUnasked(context, repository, remote, mustFetch);
}
