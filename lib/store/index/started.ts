import { join } from 'node:path';
import { readIfPresent, replaceFile } from '../../git/files.ts';
import type { Repository } from '../../git/repository.ts';
import { cloneOf } from '../../model/claim.ts';
import { unique } from '../../model/collections.ts';
import { localFolder } from '../layout.ts';
import { readSettings } from '../local-state.ts';

/** Where each task that is in progress or in review was started, by uid. */
export type Started = Record<string, [worker: string, branch: string | null]>;

/** Lists the branches on which this clone has started a task, so that a hook can tell without starting Node. */
export function writeStartedBranches(repository: Repository, started: Started): void {
  const path = join(localFolder(repository), 'started');
  const places = Object.values(started);
  const clone = places.length === 0 ? null : readSettings(repository).clone;
  const lines = places
    .filter(([worker]) => cloneOf(worker) === clone)
    .map(([, branch]) => (branch === null ? 'HEAD\n' : `refs/heads/${branch}\n`));
  const text = unique(lines).toSorted().join('');
  if (text !== (readIfPresent(path) ?? '')) replaceFile(path, text, { mode: repository.folderMode & 0o666 });
}
