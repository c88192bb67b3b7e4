import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { repositoryOf } from '../store/context.ts';
import { indexFolder } from '../store/index/storage.ts';
import { TASKS_REF } from '../store/layout.ts';
import { changeSettings } from '../store/local-state.ts';
import { CLI_ONLY, defineOperation } from '../store/operation.ts';
import { uninstallHooks } from './hooks/manage.ts';
import { removeRefspecs } from './peers.ts';

/** Removes this clone's hooks, settings and index. The tasks stay in their ref. */
export const deinitialize = defineOperation({
  name: 'deinit',
  input: v.strictObject({}),
  surfaces: CLI_ONLY,
  transfers: true,
  run(context): { kept: string } {
    const repository = repositoryOf(context);
    uninstallHooks(repository);
    removeRefspecs(repository);
    // That new tasks are private is kept, so that none is shared by surprise.
    changeSettings(repository, { remote: null, pushRemote: null, hooks: null });
    rmSync(indexFolder(repository), { recursive: true, force: true });
    return { kept: TASKS_REF };
  },
});
