import { join } from 'node:path';
import { removeIfPresent, statIfPresent } from './files.ts';
import type { Identity } from './identity.ts';
import { maintainAfter } from './maintenance.ts';
import { gitFailed, tryGit } from './process.ts';
import { readRef } from './refs.ts';
import type { Repository } from './repository.ts';

/** Git holds a ref's lock for milliseconds. One that outlasts this wait was left by a git that was killed. */
const LOCK_WAIT_MS = 3000;

export interface RefMove {
  name: string;
  from: string | undefined;
  to: string;
  /** The reflog's message. */
  reason: string;
  by: Identity;
}

/** Moves a ref, durably, only if it is still at `from`. Returns false if someone else moved it first. */
export function moveRef(repository: Repository, { name, from, to, reason, by }: RefMove): boolean {
  const settings = [
    'core.fsync=reference',
    `core.filesRefLockTimeout=${LOCK_WAIT_MS}`,
    `reftable.lockTimeout=${LOCK_WAIT_MS}`,
  ];
  const args = [
    ...settings.flatMap((setting) => ['-c', setting]),
    'update-ref',
    '--create-reflog',
    '-m',
    reason,
    name,
    to,
    from ?? '',
  ];
  const { ok, stderr } = tryGit(repository, args, {
    env: {
      GIT_COMMITTER_NAME: by.name,
      GIT_COMMITTER_EMAIL: by.email,
    },
  });
  if (ok) {
    maintainAfter(repository, to);
    return true;
  }

  const current = readRef(repository, name);
  if (current !== from) return current === to;
  const lock = join(repository.commonDir, `${name}.lock`);
  const lockedAt = statIfPresent(lock)?.mtimeMs;
  if (lockedAt === undefined) throw gitFailed(args, stderr);
  if (Math.abs(Date.now() - lockedAt) >= LOCK_WAIT_MS) removeIfPresent(lock);
  return false;
}
