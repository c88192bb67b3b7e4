import * as v from 'valibot';
import { defineMutation } from '../store/mutation.ts';
import * as inputs from './inputs.ts';
import { loadTargets } from './targets.ts';

/** Replaces the body that had the edits `seen`. Any made since are merged with this one, as another clone's would be. */
export const saveBody = defineMutation({
  name: 'edit',
  input: v.strictObject({ id: inputs.taskId(), body: inputs.text('body'), seen: v.array(v.string()) }),
  async apply(
    transaction,
    { id, body, seen },
  ): Promise<{ body: string; conflicted: boolean; seen: string[] }> {
    const { uid } = (await loadTargets(transaction, { id }))[0]!;
    transaction.set(uid, { body: body || null }, { over: seen });
    const registers = transaction.registers(uid);
    return {
      body: registers.body.text,
      conflicted: registers.body.conflicted,
      seen: registers.headNames(['body']),
    };
  },
});
