import * as v from 'valibot';
import { diffTrees } from '../git/diff-tree.ts';
import { withoutCredentials } from '../git/transport.ts';
import { repositoryOf, type Context } from '../store/context.ts';
import { PROJECT } from '../store/layout.ts';
import { CLI_ONLY, defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { updateNotes } from '../store/remote/notes.ts';
import { markTaken, pullFrom, type Peer, type Receipt } from '../store/remote/receive.ts';
import type { LostClaim } from '../store/remote/settle-claims.ts';
import { setUsesBranch, usesBranch } from '../store/remote/tracking.ts';
import { read, tipsOf, withFiles } from '../store/snapshot.ts';
import { eventsDifferences } from '../store/stored-events.ts';
import * as inputs from '../tasks/inputs.ts';
import { catchUpWithCommits } from './commits/catch-up.ts';
import type { CommitEffect } from './commits/occasion.ts';
import { peerFor, readRemotes } from './peers.ts';
import { send } from './send.ts';

const MOST_NAMED = 20;

/** The tasks that travelled one way. */
export interface Traffic {
  remote: string;
  created: number;
  updated: number;
  settings: boolean;
  /** The first 20 of their ids. */
  ids: string[];
}

export interface SyncReport {
  received: Traffic;
  /** Null for a pull. */
  sent: Traffic | null;
  lostClaims: LostClaim[];
  /** What commits that no hook saw have now done. */
  commits: CommitEffect[];
}

type Span = Pick<Receipt, 'from' | 'to'>;

async function trafficOf(context: Context, peer: Peer, spans: Span[]): Promise<Traffic> {
  const traffic: Traffic = {
    remote: withoutCredentials(peer.remote),
    created: 0,
    updated: 0,
    settings: false,
    ids: [],
  };
  const moved = spans.filter(({ from, to }) => from !== to);
  if (moved.length === 0) return traffic;
  return read(context, (view) =>
    withFiles(view, async (stores) => {
      const differences = moved.flatMap(({ from, to }) =>
        eventsDifferences(diffTrees(stores.files('shared').objects, from, to)),
      );
      const isNew = new Map(
        differences.toReversed().map(({ subject, before }) => [subject, before === undefined]),
      );
      const settings = isNew.delete(PROJECT);
      const created = [...isNew.values()].filter(Boolean).length;
      const ids = [...isNew.keys()].slice(0, MOST_NAMED).map((uid) => view.idOfUid(uid));
      return { ...traffic, created, updated: isNew.size - created, settings, ids };
    }),
  );
}

async function sendOnBranch(context: Context, peer: Peer): ReturnType<typeof send> {
  const { repository, name } = peer;
  const usedBranch = usesBranch(repository, name);
  setUsesBranch(repository, name, true);
  try {
    return await send(context, peer);
  } catch (error) {
    setUsesBranch(repository, name, usedBranch);
    throw error;
  }
}

async function exchange(
  context: Context,
  what: 'pull' | 'push' | 'sync',
  input: { remote?: string | undefined; useBranch?: boolean },
): Promise<SyncReport> {
  const repository = repositoryOf(context);
  // A pull can be a clone's first sight of the tasks.
  if (what === 'push') tipsOf(repository);
  const remotes = readRemotes(repository);
  const [source, target] = [
    peerFor(repository, what === 'push' ? 'push' : 'pull', input.remote, remotes),
    what === 'sync' ? peerFor(repository, 'push', input.remote, remotes) : undefined,
  ];

  const receipts: Receipt[] = [];
  for (const peer of target && target.name !== source.name ? [source, target] : [source]) {
    receipts.push(await pullFrom(context, peer));
  }
  const commits = await catchUpWithCommits(context);

  const destination = target ?? source;
  const sent =
    what === 'pull' ? undefined : await (input.useBranch ? sendOnBranch : send)(context, destination);
  if (sent) markTaken(destination);
  else await updateNotes(context, source.name);
  receipts.push(...(sent?.receipts ?? []));
  return {
    received: await trafficOf(context, source, receipts),
    sent: sent ? await trafficOf(context, destination, [sent]) : null,
    lostClaims: receipts.flatMap(({ lostClaims }) => lostClaims),
    commits,
  };
}

const remote = () => v.optional(inputs.filledText('remote'));

/** Merges the tasks of a remote, a URL or a path. */
export const pullTasks = defineOperation({
  name: 'pull',
  input: v.strictObject({ remote: remote() }),
  surfaces: CLI_ONLY,
  transfers: true,
  run: (context, input) => exchange(context, 'pull', input),
});

/** Sends the shared tasks, first merging what is there. `useBranch` moves them to a plain branch for good. */
export const pushTasks = defineOperation({
  name: 'push',
  input: v.strictObject({ remote: remote(), useBranch: inputs.flag() }),
  surfaces: CLI_ONLY,
  transfers: true,
  run: (context, input) => exchange(context, 'push', input),
});

/** Pulls from the configured remote, and pushes to the configured one. */
export const syncTasks = defineOperation({
  name: 'sync',
  input: v.strictObject({}),
  surfaces: EVERY_SURFACE,
  transfers: true,
  run: (context) => exchange(context, 'sync', {}),
});
