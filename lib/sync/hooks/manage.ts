import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { askGit, git } from '../../git/process.ts';
import type { Repository } from '../../git/repository.ts';
import { NexusError } from '../../model/errors.ts';
import { repositoryOf } from '../../store/context.ts';
import { changeSettings } from '../../store/local-state.ts';
import { CLI_ONLY, defineOperation } from '../../store/operation.ts';
import { tipsOf } from '../../store/snapshot.ts';
import * as inputs from '../../tasks/inputs.ts';
import { installInPlace, ownFolder, uninstallInPlace } from './in-place.ts';
import { installRedirect, uninstallRedirect } from './redirect.ts';
import { HOOKS, isShim } from './shims.ts';

export interface HooksStatus {
  /** Whether git will run every hook of ours. */
  installed: boolean;
  /** Where git looks for hooks. */
  folder: string;
  missing: string[];
}

function hooksPath(repository: Repository): string | undefined {
  return askGit(repository, ['config', '--type=path', 'core.hooksPath']);
}

export function hooksStatus(repository: Repository): HooksStatus {
  const folder = resolve(repository.root, hooksPath(repository) ?? ownFolder(repository));
  const missing = HOOKS.filter((hook) => !isShim(join(folder, hook)));
  return { installed: missing.length === 0, folder, missing };
}

export function hasWorktree(repository: Repository): boolean {
  return !repository.standalone && git(repository, ['rev-parse', '--is-bare-repository']) === 'false';
}

export function uninstallHooks(repository: Repository): void {
  uninstallRedirect(repository);
  // Through a link, the folder may be another repository's too.
  if (!lstatSync(ownFolder(repository), { throwIfNoEntry: false })?.isSymbolicLink())
    uninstallInPlace(repository);
  changeSettings(repository, { hooks: false });
}

export function installHooks(repository: Repository): void {
  uninstallRedirect(repository);
  const own = ownFolder(repository);
  const theirs = hooksPath(repository) ?? own;
  const isLink = lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink();
  if (resolve(repository.root, theirs) === own && !isLink) installInPlace(repository);
  else {
    // Their hooks may call on the repository's own, and ours would then run twice.
    if (!isLink) uninstallInPlace(repository);
    installRedirect(repository, theirs);
  }
  changeSettings(repository, { hooks: true });
}

/** Installs or removes the git hooks, or only looks at them. */
export const manageHooks = defineOperation({
  name: 'hooks',
  input: v.strictObject({
    action: inputs.choice('thing to do with the hooks', ['install', 'uninstall', 'status']),
  }),
  surfaces: CLI_ONLY,
  run(context, { action }): HooksStatus {
    const repository = repositoryOf(context);
    if (action === 'uninstall') uninstallHooks(repository);
    if (action === 'install') {
      tipsOf(repository);
      if (!hasWorktree(repository))
        throw new NexusError(
          'usage',
          'there is no working tree here, so no commit hook would run',
          'Run it in a clone.',
        );
      installHooks(repository);
    }
    return hooksStatus(repository);
  },
});
