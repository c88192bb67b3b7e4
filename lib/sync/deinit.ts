import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { tryGit } from '../git/process.ts';
import { repositoryOf } from '../store/context.ts';
import { indexFolder } from '../store/index/storage.ts';
import { TASKS_REF } from '../store/layout.ts';
import { CLI_ONLY, defineOperation } from '../store/operation.ts';

/** Removes this clone's settings and index. The tasks stay in their ref. */
export const deinitialize = defineOperation({
  name: 'deinit',
  input: v.strictObject({}),
  surfaces: CLI_ONLY,
  run(context): { kept: string } {
    const repository = repositoryOf(context);
    tryGit(repository, ['config', '--local', '--remove-section', 'nexus']);
    rmSync(indexFolder(repository), { recursive: true, force: true });
    return { kept: TASKS_REF };
  },
});
