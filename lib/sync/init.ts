import { join } from 'node:path';
import * as v from 'valibot';
import { askGit, git, tryGit } from '../git/process.ts';
import { readRef } from '../git/refs.ts';
import { findRepository, STANDALONE_FOLDER, type Repository } from '../git/repository.ts';
import { NexusError } from '../model/errors.ts';
import { actorOf, repositoryOf, type Context } from '../store/context.ts';
import { TASKS_REF } from '../store/layout.ts';
import { mergeIntoStore } from '../store/merge.ts';
import { CLI_ONLY, defineOperation } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import { createStore } from '../store/write.ts';
import { configure } from '../tasks/config.ts';
import * as inputs from '../tasks/inputs.ts';

export interface Initialized {
  /** `adopted` if tasks came from the remote. */
  outcome: 'created' | 'adopted' | 'existing';
  name: string;
  path: string;
  standalone: boolean;
  remote: string | null;
  tasks: number;
  warnings: string[];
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

function chooseRemote(repository: Repository, given: string | undefined): string | undefined {
  const remotes = git(repository, ['remote']).split('\n').filter(Boolean);
  if (given !== undefined && !remotes.includes(given)) {
    throw new NexusError(
      'invalid_input',
      `there is no remote '${given}'`,
      'Run `git remote -v` to list them.',
    );
  }
  const configured = askGit(repository, ['config', 'nexus.remote']);
  return [given, configured, 'origin', remotes.length === 1 ? remotes[0] : undefined].find(
    (name) => name && remotes.includes(name),
  );
}

/** Sets Nexus up, taking the remote's tasks if it has any. Running it again changes only what the inputs ask. */
export const initialize = defineOperation({
  name: 'init',
  input: v.strictObject({
    standalone: inputs.flag(),
    name: v.optional(inputs.name('name')),
    remote: v.optional(inputs.name('remote')),
  }),
  surfaces: CLI_ONLY,
  async run(context, input): Promise<Initialized> {
    if (input.standalone) makeStandalone(context);
    const repository = repositoryOf(context);
    actorOf(context, repository);
    const remote = chooseRemote(repository, input.remote);
    const warnings: string[] = [];
    let adopted = false;
    if (remote !== undefined) {
      git(repository, ['config', 'nexus.remote', remote]);
      const fetched = tryGit(repository, [
        'fetch',
        '--quiet',
        '--no-tags',
        '--no-filter',
        '--no-write-fetch-head',
        remote,
        `+refs/nexus/*:refs/nexus-remotes/${remote}/*`,
      ]);
      if (!fetched.ok) warnings.push(`could not look for tasks on ${remote}: ${fetched.stderr.trim()}`);
      const theirs = readRef(repository, `refs/nexus-remotes/${remote}/tasks`);
      adopted =
        theirs !== undefined &&
        readRef(repository, TASKS_REF) !== (await mergeIntoStore(context, repository, theirs)).to;
    }

    const created = await createStore(context, repository);
    if (input.name !== undefined) await configure(context, { key: 'name', value: input.name });
    return read(context, (view) => ({
      outcome: created ? 'created' : adopted ? 'adopted' : 'existing',
      name: view.projectName,
      path: repository.root,
      standalone: repository.standalone,
      remote: remote ?? null,
      tasks: view.select('all').length,
      warnings,
    }));
  },
});
