/** Takes in what a plain `git fetch` or `git pull` has brought, before a command runs. */
import { join } from 'node:path';
import { readIfPresent, statIfPresent } from '../../git/files.ts';
import type { Repository } from '../../git/repository.ts';
import { repositoryOf, type Context } from '../context.ts';
import { readSettings, readState, statePath } from '../local-state.ts';
import { remoteTips, TASKS_BRANCH } from './tracking.ts';

/** Whether the last fetch named its own branches, as `git pull origin main` does, and so passed over our refspecs. */
function wasPassedOver(repository: Repository): boolean {
  const path = join(repository.gitDir, 'FETCH_HEAD');
  const fetchedAt = statIfPresent(path)?.mtimeMs;
  if (fetchedAt === undefined || fetchedAt <= (statIfPresent(statePath(repository, 'fetched'))?.mtimeMs ?? 0))
    return false;
  const text = readIfPresent(path) ?? '';
  return text !== '' && !new RegExp(`'(refs/nexus/tasks|${TASKS_BRANCH})'|not-for-merge\\tbranch`).test(text);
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
