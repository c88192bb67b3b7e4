import * as v from 'valibot';
import { isObject, type JsonObject } from '../../model/json.ts';
import { LIMITS } from '../../model/limits.ts';
import { numberedChecks, type Check } from '../../model/review/checks.ts';
import { defineMutation } from '../../store/mutation.ts';
import type { Transaction } from '../../store/transaction.ts';
import * as inputs from '../../tasks/inputs.ts';
import { loadTargets } from '../../tasks/targets.ts';
import { newRecordId, reviewIn, stampIn } from '../changing.ts';
import { findingNamed } from '../threads.ts';
import { changeCheck, checkInput } from './checks.ts';

const checkText = () => inputs.line('check', LIMITS.checkCharacters);
const detailsInput = () => ({
  source: v.nullish(inputs.name('source')),
  finding: v.nullish(inputs.name('finding')),
});

/** The details that were given. Null clears one. */
async function detailsOf(
  transaction: Transaction,
  { id, source, finding }: { id: string; source?: string | null; finding?: string | null },
): Promise<JsonObject> {
  return {
    ...(source !== undefined && { source }),
    ...(finding !== undefined && {
      finding: finding && findingNamed(await reviewIn(transaction, id), finding).id,
    }),
  };
}

function amended(transaction: Transaction, uid: string, { key }: Check, changes: JsonObject): JsonObject {
  const value = transaction.registers(uid).get(`check/${key}`);
  return { [`check/${key}`]: { ...(isObject(value) && value), ...changes } };
}

export const addCheck = defineMutation({
  name: 'verify add',
  input: v.strictObject({ id: inputs.taskId(), text: checkText(), ...detailsInput() }),
  async apply(transaction, input): Promise<Check> {
    const { row, uid } = (await loadTargets(transaction, input))[0]!;
    const [key, details, earlier] = [
      newRecordId(transaction),
      await detailsOf(transaction, input),
      numberedChecks(transaction.registers(uid)),
    ];
    const number = earlier.reduce((highest, check) => Math.max(highest, check.number), 0) + 1;
    transaction.set(uid, {
      [`check/${key}`]: { ...stampIn(transaction, earlier), number, text: input.text, ...details },
    });
    return transaction.index.task(row).checks!.find((check) => check.key === key)!;
  },
});

/** Its result and its evidence stay. */
export const editCheck = defineMutation({
  name: 'verify edit',
  input: v.strictObject({ ...checkInput(), text: v.optional(checkText()), ...detailsInput() }),
  async apply(transaction, input): Promise<Check> {
    const changes = {
      ...(input.text !== undefined && { text: input.text }),
      ...(await detailsOf(transaction, input)),
    };
    return changeCheck(transaction, input, (check, { uid }) => amended(transaction, uid, check, changes));
  },
});

/** Its evidence stays attached, and its id is never given out again. */
export const removeCheck = defineMutation({
  name: 'verify remove',
  input: v.strictObject(checkInput()),
  apply: (transaction, input) =>
    changeCheck(transaction, input, (check, { uid }) => amended(transaction, uid, check, { removed: true })),
});
