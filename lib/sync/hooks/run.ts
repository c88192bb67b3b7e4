import { resolve } from 'node:path';
import * as v from 'valibot';
import { removeIfPresent } from '../../git/files.ts';
import { askGit } from '../../git/process.ts';
import { readRef } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { repositoryOf, type Context } from '../../store/context.ts';
import { TASKS_REF } from '../../store/layout.ts';
import { readSettings } from '../../store/local-state.ts';
import { CLI_ONLY, defineOperation } from '../../store/operation.ts';
import { markTaken } from '../../store/remote/receive.ts';
import { readTips } from '../../store/sides.ts';
import { read } from '../../store/snapshot.ts';
import * as inputs from '../../tasks/inputs.ts';
import { catchUpWithCommits } from '../commits/catch-up.ts';
import type { CommitEffect } from '../commits/occasion.ts';
import { configuredRemote, peerFor, readRemotes } from '../peers.ts';
import { send } from '../send.ts';
import { isUnderDryRun } from './dry-run.ts';
import { HOOKS } from './shims.ts';
import { addTrailer } from './trailer.ts';

export interface HookReport {
  commits: CommitEffect[];
  /** The remote to which tasks were just sent. */
  sentTo: string | null;
}

async function beforePush(
  context: Context,
  repository: Repository,
  remote: string | undefined,
): Promise<HookReport> {
  const remotes = readRemotes(repository);
  const isOurs =
    remote !== undefined &&
    remote === (readSettings(repository).pushRemote ?? configuredRemote(repository, remotes));
  const isDryRun = isOurs && readRef(repository, TASKS_REF) ? isUnderDryRun() : true;
  if (isDryRun === undefined)
    context.notify?.('cannot tell whether this push is a dry run, so no tasks were sent; run `nexus push`');
  if (isDryRun !== false) return { commits: [], sentTo: null };

  const peer = { ...peerFor(repository, 'push', undefined, remotes), unattended: true };
  const commits = await catchUpWithCommits(context);
  const { from, to } = await send(context, peer);
  markTaken(peer);
  return { commits, sentTo: from === to ? null : peer.remote };
}

/** Does Nexus's part of a git hook. `args` are the hook's own. */
export const runHook = defineOperation({
  name: 'hooks',
  input: v.strictObject({ hook: inputs.choice('hook of Nexus', HOOKS), args: inputs.list(v.string()) }),
  surfaces: CLI_ONLY,
  async run(context, { hook, args: [first, source] }): Promise<HookReport> {
    const repository = repositoryOf(context);
    const tips = readTips(repository);
    if (!tips.shared && !tips.private) return { commits: [], sentTo: null };
    if (hook === 'pre-push') return beforePush(context, repository, first);
    if (hook === 'prepare-commit-msg' || hook === 'commit-msg') {
      await read(context, (view) => addTrailer(view, resolve(context.cwd, first ?? ''), source));
      return { commits: [], sentTo: null };
    }
    removeIfPresent(`${repository.gitDir}/NEXUS_SQUASH`);
    const fresh = hook === 'post-commit' ? askGit(repository, ['rev-parse', 'HEAD']) : undefined;
    const mergedNow = hook === 'post-merge' && !context.env.GIT_REFLOG_ACTION?.startsWith('pull');
    return { commits: await catchUpWithCommits(context, { fresh, mergedNow }), sentTo: null };
  },
});
