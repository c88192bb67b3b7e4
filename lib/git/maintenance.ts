import { askGit, leaveGitRunning } from './process.ts';
import type { Repository } from './repository.ts';

/** One commit id in 64 starts this way, so that the other writes pay for no process. */
const DUE = /^0[0-3]/;

/**
 * Now and then lets git pack its objects in the background, as it does after `git commit`.
 * Nothing else would in the private store, a standalone folder, or a clone where nobody commits.
 */
export function maintainAfter(repository: Repository, commit: string): void {
  if (!DUE.test(commit) || askGit(repository, ['config', '--type=bool', 'maintenance.auto']) === 'false')
    return;
  // A hook may have been given a temporary index, which would leave what the user staged open to pruning.
  leaveGitRunning(repository, ['maintenance', 'run', '--auto', '--quiet'], { GIT_INDEX_FILE: undefined });
}
