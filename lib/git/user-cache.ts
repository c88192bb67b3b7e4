/** Remembers git's user for as long as the files that name them stay the same. Asking git is a tenth of a write. */
import { join } from 'node:path';
import { parseObject } from '../model/json.ts';
import { ifWritable, readIfPresent, replaceFile, statIfPresent } from './files.ts';
import { askGit, type Place } from './process.ts';

const QUERY = ['config', '-z', '--show-scope', '--get-regexp', '^((user|author)\\.(name|email)$|include)'];

/** The files that point git at our hooks, and set nothing else. */
const OWN_INCLUDES = /^(nexus\/hooks\.config|hooks-path\.config)$/;

/** What the global and local settings depend on; undefined if the environment moves or overrides them. */
function fingerprint({ env, gitDir, commonDir }: Place): string | undefined {
  if (
    !gitDir ||
    !commonDir ||
    !env.HOME ||
    env.GIT_CONFIG ||
    env.GIT_CONFIG_COUNT ||
    env.GIT_CONFIG_PARAMETERS
  )
    return undefined;
  const xdg = join(env.XDG_CONFIG_HOME || join(env.HOME, '.config'), 'git/config');
  const files = [
    env.GIT_CONFIG_GLOBAL ?? join(env.HOME, '.gitconfig'),
    xdg,
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
  ];
  const stamps = files.map(statIfPresent).map((file) => file && [file.ino, file.size, file.ctimeMs]);
  return JSON.stringify([files, stamps]);
}

/** The `user.*` and `author.*` names and emails in git's config. */
export function userSettings(place: Place): Record<string, unknown> {
  const stamp = fingerprint(place);
  const path = join(place.gitDir ?? '', 'nexus-user.json');
  const remembered = stamp === undefined ? undefined : parseObject(readIfPresent(path) ?? '');
  if (remembered && remembered.stamp === stamp) return remembered;

  const entries = [...(askGit(place, QUERY) ?? '').matchAll(/([^\0]+)\0([^\0\n]+)\n?([^\0]*)/g)];
  const settings = Object.fromEntries(entries.map(([, , key, value]) => [key, value]));
  // The fingerprint covers neither the system's file nor included ones.
  const isCovered = entries.every(
    ([, scope, key, value]) =>
      scope !== 'system' && (!key!.startsWith('include') || OWN_INCLUDES.test(value!)),
  );
  if (stamp && isCovered && settings['user.name'] && settings['user.email'])
    ifWritable(() => replaceFile(path, JSON.stringify({ ...settings, stamp })));
  return settings;
}
