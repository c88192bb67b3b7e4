/** Which remote the tasks come from and go to. */
import { resolve } from 'node:path';
import { statIfPresent } from '../git/files.ts';
import { askGit, git, tryGit } from '../git/process.ts';
import type { Repository } from '../git/repository.ts';
import { NexusError } from '../model/errors.ts';
import { didYouMean } from '../model/suggest.ts';
import { changeSettings, readSettings } from '../store/local-state.ts';
import type { Peer } from '../store/remote/receive.ts';
import { refspecsFor } from '../store/remote/tracking.ts';
import { digest } from '../store/seal.ts';

const OUR_REFSPECS = ':refs/nexus-remotes/';

/** Each remote's fetch refspecs, by its name. */
type Remotes = Map<string, string[]>;

export function readRemotes(repository: Repository): Remotes {
  const remotes: Remotes = new Map();
  const entries = askGit(repository, ['config', '-z', '--get-regexp', '^remote\\..*\\.(url|fetch)$']) ?? '';
  for (const [, name = '', key, value = ''] of entries.matchAll(/remote\.([^\n]+)\.(url|fetch)\n([^\0]*)/g)) {
    remotes.set(name, [...(remotes.get(name) ?? []), ...(key === 'fetch' ? [value] : [])]);
  }
  return remotes;
}

export function assertRemote(remotes: Remotes, name: string): void {
  if (remotes.has(name)) return;
  throw new NexusError(
    'no_remote',
    `there is no remote '${name}'`,
    `${didYouMean(name, [...remotes.keys()])}Run \`git remote -v\` to list them.`,
  );
}

export function removeRefspecs(repository: Repository, remotes = readRemotes(repository)): void {
  for (const [name, refspecs] of remotes) {
    if (refspecs.some((refspec) => refspec.includes(OUR_REFSPECS)))
      tryGit(repository, ['config', '--unset-all', `remote.${name}.fetch`, OUR_REFSPECS]);
  }
}

/** Makes a remote the one that tasks come from, so that a plain `git fetch` brings them too. */
export function followRemote(repository: Repository, remotes: Remotes, name: string): void {
  const wanted = refspecsFor(name);
  if (!wanted.every((refspec) => remotes.get(name)?.includes(refspec))) {
    removeRefspecs(repository, remotes);
    for (const refspec of wanted) git(repository, ['config', '--add', `remote.${name}.fetch`, refspec]);
  }
  if (readSettings(repository).remote !== name) changeSettings(repository, { remote: name });
}

/**
 * The configured remote, also under a new name. Until there is one, it is origin or the only remote.
 * A configured remote that was removed is never replaced by a guess, as other people may read the next.
 */
export function configuredRemote(repository: Repository, remotes: Remotes): string | undefined {
  const { remote } = readSettings(repository);
  const renamed = [...remotes].find(([, refspecs]) =>
    refspecs.some((refspec) => refspec.includes(OUR_REFSPECS)),
  )?.[0];
  const candidates =
    remote === null ? ['origin', remotes.size === 1 ? [...remotes.keys()][0] : undefined] : [remote, renamed];
  return candidates.find((name) => name !== undefined && remotes.has(name));
}

/** The peer for a pull or a push: a given remote, URL or path, or else the configured remote. */
export function peerFor(
  repository: Repository,
  direction: 'pull' | 'push',
  given?: string,
  remotes = readRemotes(repository),
): Peer {
  const configured = configuredRemote(repository, remotes);
  const remote = given ?? (direction === 'push' ? readSettings(repository).pushRemote : null) ?? configured;
  if (remote === undefined) {
    throw new NexusError(
      'no_remote',
      'there is no remote to share the tasks through',
      'Add one with `git remote add origin URL`, or choose one with `nexus config remote NAME`.',
    );
  }
  if (remote === configured) followRemote(repository, remotes, remote);
  if (remotes.has(remote)) return { repository, remote, name: remote, unattended: false };

  const path = resolve(repository.cwd, remote);
  const location = statIfPresent(path) ? path : remote;
  if (location === remote && !remote.includes(':') && !remote.startsWith('/')) assertRemote(remotes, remote);
  return { repository, remote: location, name: `url-${digest(location)}`, unattended: false };
}
