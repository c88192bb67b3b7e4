import { CommitFiles } from '../../git/commit-files.ts';
import { asClaim, cloneOf, isRunning } from '../../model/claim.ts';
import { unique } from '../../model/collections.ts';
import type { Values } from '../../model/event.ts';
import type { Context } from '../context.ts';
import { eventsPath } from '../layout.ts';
import { readSettings } from '../local-state.ts';
import { read } from '../snapshot.ts';
import { registersIn } from '../stored-events.ts';
import type { Transaction } from '../transaction.ts';
import { write } from '../write.ts';

export interface LostClaim {
  id: string;
  /** Who holds the task instead. */
  by: string;
}

async function settle(transaction: Transaction, uid: string, remoteFiles: CommitFiles): Promise<LostClaim[]> {
  const { view } = transaction;
  const onRemote = registersIn((await remoteFiles.read([eventsPath(uid)]))[0]);
  const winner = asClaim(onRemote.get('claim'));
  if (!winner || !isRunning(winner, view.now) || onRemote.get('status') !== 'in-progress') return [];

  await transaction.load([uid]);
  const heads = transaction.registers(uid).heads('claim');
  const claims = heads.flatMap(({ event }) => asClaim(event.set?.claim) ?? []);
  const losers = claims.filter(({ worker }) => worker !== winner.worker).map(({ worker }) => worker);
  // If ours has seen the remote's and replaced it, there is no race to settle.
  if (losers.length === claims.length || heads.length === 1) return [];

  const values: Values = { claim: { ...winner, beat: unique([...winner.beat, ...losers]) } };
  for (const name of ['assignee', 'branch', 'worker']) values[name] = onRemote.get(name);
  // An offline claim that was given up again has set the task back to todo.
  if (transaction.registers(uid).get('status') === 'todo') values.status = 'in-progress';
  // At the winner's own time, so that whatever its holder has done since stands.
  transaction.set(uid, values, { time: onRemote.heads('claim').at(-1)!.event.time, settling: true });
  const { clone } = readSettings(view.repository);
  return losers.some((worker) => cloneOf(worker) === clone) ? [{ id: view.idOfUid(uid), by: winner.by }] : [];
}

/** Where a merge has left a task with two claims, gives it to the one that the remote has. Returns those that this clone lost. */
export async function settleClaims(context: Context, remoteTip: string): Promise<LostClaim[]> {
  const uids = await read(context, ({ index }) => index.withMark('contested').map((row) => index.uidOf(row)));
  if (uids.length === 0) return [];
  return write(context, { operation: 'settle', automatic: true }, async (transaction) => {
    const remoteFiles = new CommitFiles(transaction.stores.files('shared').objects, remoteTip);
    const lost: LostClaim[] = [];
    for (const uid of uids) lost.push(...(await settle(transaction, uid, remoteFiles)));
    return lost;
  });
}
