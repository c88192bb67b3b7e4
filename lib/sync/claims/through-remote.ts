import { repositoryOf, type Context } from '../../store/context.ts';
import { pullFrom } from '../../store/remote/receive.ts';
import type { Transaction } from '../../store/transaction.ts';
import { write } from '../../store/write.ts';
import { peerFor } from '../peers.ts';
import { pushTip, untilPushed } from '../send.ts';

/** Makes a transaction that counts here only once the remote has accepted it, on top of all that the remote had. */
export async function writeThroughRemote<T>(
  context: Context,
  operation: string,
  change: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  // The remote that everyone pulls from, as a fork's word would bind nobody.
  const peer = peerFor(repositoryOf(context), 'pull');
  await pullFrom(context, peer);
  const { result } = await untilPushed(context, peer, () =>
    write(context, { operation, gate: (commit) => pushTip(context, peer, commit) }, change),
  );
  return result;
}
