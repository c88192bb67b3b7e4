/**
 * Hooks where the hooks folder is not ours to write in: husky's, a tracked one, or a global one. This repository alone is
 * pointed at a folder of shims, which pass every hook on.
 *
 * The setting is included at the end of the config, so it outlasts a manager that sets `core.hooksPath` again. It holds only
 * while the repository is at this path, so after a move git falls back to their hooks rather than to none.
 */
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { removeIfPresent, replaceFile, statIfPresent } from '../../git/files.ts';
import { git, tryGit } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { localFolder } from '../../store/layout.ts';
import { HOOKS, shimFor } from './shims.ts';

const INCLUDE = 'nexus/hooks.config';
const SETTING = 'hooks-path.config';

const ALWAYS_PASSED_ON =
  'applypatch-msg pre-applypatch pre-commit pre-merge-commit pre-rebase post-checkout pre-auto-gc sendemail-validate'.split(
    ' ',
  );
/** Git runs these all the time, or acts differently just because they exist, so they are passed on only if they do. */
const PASSED_ON_IF_PRESENT =
  'reference-transaction post-index-change pre-receive update proc-receive post-receive post-update push-to-checkout p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit'.split(
    ' ',
  );

const redirectFolder = (repository: Repository): string => join(localFolder(repository), 'hooks');

export function installRedirect(repository: Repository, theirs: string): void {
  const folder = redirectFolder(repository);
  mkdirSync(folder, { recursive: true });
  const present = PASSED_ON_IF_PRESENT.filter((hook) =>
    statIfPresent(resolve(repository.root, theirs, hook)),
  );
  for (const hook of [...HOOKS, ...ALWAYS_PASSED_ON, ...present]) {
    replaceFile(join(folder, hook), shimFor(repository, hook, folder, { path: theirs, beside: false }), {
      mode: 0o755,
    });
  }

  const set = (file: string, key: string, value: string): string =>
    git(repository, ['config', '--file', join(localFolder(repository), file), key, value]);
  const pattern = repository.commonDir.replaceAll('\\', '/').replace(/[*?[\]]/g, '\\$&');
  set(SETTING, 'core.hooksPath', folder);
  for (const gitDirs of [pattern, `${pattern}/worktrees/`])
    set('hooks.config', `includeIf.gitdir:${gitDirs}.path`, SETTING);
  git(repository, ['config', '--local', '--add', 'include.path', INCLUDE]);
}

export function uninstallRedirect(repository: Repository): void {
  if (!statIfPresent(join(repository.commonDir, INCLUDE))) return;
  tryGit(repository, ['config', '--local', '--unset-all', 'include.path', `^${INCLUDE}$`]);
  for (const file of ['hooks.config', SETTING]) removeIfPresent(join(localFolder(repository), file));
  rmSync(redirectFolder(repository), { recursive: true, force: true });
}
