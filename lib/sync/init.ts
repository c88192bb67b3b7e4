import { join } from 'node:path';
import * as v from 'valibot';
import { git } from '../git/process.ts';
import { findRepository, STANDALONE_FOLDER, type Repository } from '../git/repository.ts';
import { NexusError } from '../model/errors.ts';
import { actorOf, repositoryOf, type Context } from '../store/context.ts';
import { changeSettings, readSettings } from '../store/local-state.ts';
import { CLI_ONLY, defineOperation } from '../store/operation.ts';
import { updateNotes } from '../store/remote/notes.ts';
import { pullFrom } from '../store/remote/receive.ts';
import { readTips } from '../store/sides.ts';
import { read } from '../store/snapshot.ts';
import { createStore } from '../store/write.ts';
import * as inputs from '../tasks/inputs.ts';
import { catchUpWithCommits } from './commits/catch-up.ts';
import { configure } from './config.ts';
import { hasWorktree, hooksStatus, installHooks } from './hooks/manage.ts';
import { assertRemote, configuredRemote, followRemote, readRemotes } from './peers.ts';

export interface Initialized {
  /** `adopted` if tasks came from the remote. */
  outcome: 'created' | 'adopted' | 'existing';
  name: string;
  path: string;
  standalone: boolean;
  /** New tasks stay in this clone. */
  private: boolean;
  remote: string | null;
  hooks: boolean;
  tasks: number;
}

function makeStandalone(context: Context): void {
  const found = findRepository(context.cwd, context.env);
  if (found && !found.standalone) {
    throw new NexusError(
      'usage',
      `${found.root} is a git repository, so it needs no standalone store`,
      'Run `nexus init`.',
    );
  }
  actorOf(context, context);
  git(context, ['init', '--quiet', '--bare', '--template=', join(context.cwd, STANDALONE_FOLDER)]);
}

/** Follows the remote and merges its tasks. Returns whether it had any that were new. */
async function adopt(context: Context, repository: Repository, given: string | undefined): Promise<boolean> {
  const remotes = readRemotes(repository);
  if (given !== undefined) assertRemote(remotes, given);
  const remote = given ?? configuredRemote(repository, remotes);
  if (remote === undefined) return false;
  followRemote(repository, remotes, remote);
  try {
    const peer = { repository, remote, name: remote, unattended: false };
    const { from, to } = await pullFrom(context, peer);
    return from !== to;
  } catch (error) {
    if (!(error instanceof NexusError) || !error.code.startsWith('remote_')) throw error;
    // Stores need no common past to merge, so starting offline forks nothing.
    context.notify?.(`${error.message}\nAny tasks that it has will join yours at the next \`nexus sync\`.`);
    return false;
  }
}

/** Sets Nexus up, taking the remote's tasks if it has any. Running it again changes only what the inputs ask. */
export const initialize = defineOperation({
  name: 'init',
  input: v.strictObject({
    standalone: inputs.flag(),
    private: inputs.flag(),
    /** By default they are installed, unless this clone has gone without them before. */
    hooks: v.optional(v.boolean()),
    name: v.optional(inputs.name('name')),
    remote: v.optional(inputs.name('remote')),
  }),
  surfaces: CLI_ONLY,
  transfers: true,
  async run(context, input): Promise<Initialized> {
    if (input.standalone) makeStandalone(context);
    const repository = repositoryOf(context);
    actorOf(context, repository);
    if (input.private) changeSettings(repository, { private: true });
    const isPrivate = readSettings(repository).private;

    const shares = !isPrivate || input.remote !== undefined || readTips(repository).shared !== undefined;
    const adopted = shares && (await adopt(context, repository, input.remote));
    const created = await createStore(context, isPrivate ? 'private' : 'shared');
    if (input.name !== undefined) await configure(context, { key: 'name', value: input.name });

    const wantsHooks = input.hooks ?? readSettings(repository).hooks ?? true;
    if (wantsHooks && hasWorktree(repository)) installHooks(repository);
    const hooks = hooksStatus(repository).installed;
    if (!wantsHooks && !hooks) changeSettings(repository, { hooks: false });
    await catchUpWithCommits(context);
    const { remote } = readSettings(repository);
    await updateNotes(context, remote);
    return read(context, (view) => ({
      outcome: adopted ? 'adopted' : created ? 'created' : 'existing',
      name: view.projectName,
      path: repository.root,
      standalone: repository.standalone,
      private: isPrivate,
      remote,
      hooks,
      tasks: view.select('all').length,
    }));
  },
});
