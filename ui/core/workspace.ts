import type { Workspace } from 'git-nexus';
import { ask, type Output } from './api.ts';
import { changed } from './live.ts';
import { param } from './router.ts';
import { Signal } from './signal.ts';

/** The shell keeps it up to date. */
export const workspace = { value: undefined as Workspace | undefined, moved: new Signal() };

let known: Promise<Output<'vocabularyOf'>> | undefined;
changed.listen(() => (known = undefined));

/** The tags, people and fields in use. It reads every task, so it waits until it is needed. */
export function vocabulary(): Promise<Output<'vocabularyOf'>> {
  const asked = (known ??= ask('vocabularyOf', {}));
  asked.catch(() => (known = undefined));
  return asked;
}

/** No branch can have this name. */
export const WHOLE_REPOSITORY = '*';

/** The tasks that the address chooses. */
export function selection(): { query: string; repo: boolean; worktree: string | undefined } {
  const scope = param('scope');
  return {
    query: param('q') ?? '',
    repo: scope === WHOLE_REPOSITORY,
    worktree: scope === WHOLE_REPOSITORY ? undefined : scope,
  };
}
