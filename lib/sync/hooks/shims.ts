import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { readIfPresent, statIfPresent } from '../../git/files.ts';
import type { Repository } from '../../git/repository.ts';
import { localFolder } from '../../store/layout.ts';

/** The hooks that Nexus acts in. Each has its part in `hooks/<name>.sh`. */
export const HOOKS = [
  'prepare-commit-msg',
  'commit-msg',
  'post-commit',
  'post-applypatch',
  'post-merge',
  'post-rewrite',
  'pre-push',
] as const;

const MARK = '# Installed by Nexus.';

function packageRoot(): string {
  let folder = import.meta.dirname;
  while (!statIfPresent(join(folder, 'hooks/common.sh')) && folder !== dirname(folder))
    folder = dirname(folder);
  return folder;
}

/** A path as one word of sh, which on Windows too takes forward slashes. */
function quoted(path: string): string {
  return `'${(process.platform === 'win32' ? path.replaceAll('\\', '/') : path).replaceAll("'", "'\\''")}'`;
}

export function isShim(path: string): boolean {
  return readIfPresent(path)?.includes(MARK) ?? false;
}

/**
 * The script for a hook in `folder`, which first runs the hook of that name in `theirs`.
 * With `beside`, that is a path from the script; otherwise it is as `core.hooksPath` had it.
 */
export function shimFor(
  repository: Repository,
  hook: string,
  folder: string,
  theirs: { path: string; beside: boolean },
): string {
  const root = packageRoot();
  const part = (name: string): string =>
    readFileSync(join(root, 'hooks', `${name}.sh`), 'utf8').replace(/^# shellcheck.*\n/, '');
  const fromHere = (path: string): string => `"\${0%/*}"/${quoted(relative(folder, path))}`;
  const header = [
    '#!/bin/sh',
    `${MARK} \`nexus hooks uninstall\` puts back what was here.`,
    `hook=${hook}`,
    `theirs=${theirs.beside ? fromHere(theirs.path) : quoted(theirs.path)}/${hook}`,
  ];
  if (!(HOOKS as readonly string[]).includes(hook)) return [...header, part('forward')].join('\n');
  const places = [
    `state=${fromHere(localFolder(repository))}`,
    `node=${quoted(process.execPath)}`,
    `nexus=${quoted(join(root, 'bin/nexus.js'))}`,
  ];
  return [
    ...header,
    ...places,
    '',
    part('common'),
    part(hook === 'post-applypatch' ? 'post-commit' : hook),
  ].join('\n');
}
