import * as v from 'valibot';
import { atPlace, NexusError } from '../model/errors.ts';
import { parseObject } from '../model/json.ts';
import { addCheck } from '../review/checks/edit.ts';
import { markCheck } from '../review/checks/mark.ts';
import { addComment, replyToThread } from '../review/comments/add.ts';
import { resolveThread } from '../review/comments/mark.ts';
import { defineOperation, EVERY_SURFACE, validate } from '../store/operation.ts';
import type { Transaction } from '../store/transaction.ts';
import { write } from '../store/write.ts';
import { createTask } from './create.ts';
import { editTasks } from './edit.ts';
import * as inputs from './inputs.ts';
import { noteTask } from './note.ts';
import { relateTasks } from './relate.ts';
import { removeTasks } from './remove.ts';
import { renameTask } from './rename.ts';
import { setDeps } from './set-deps.ts';
import { setLabel } from './set-label.ts';
import { setPriority } from './set-priority.ts';
import { cancelTasks, finishTasks, reopenTasks, setStatus, startTasks } from './set-status.ts';
import { setTags } from './set-tags.ts';

const STEPS = [
  createTask,
  editTasks,
  renameTask,
  noteTask,
  setStatus,
  startTasks,
  finishTasks,
  cancelTasks,
  reopenTasks,
  setPriority,
  removeTasks,
  setTags,
  setDeps,
  relateTasks,
  setLabel,
  addComment,
  replyToThread,
  resolveThread,
  addCheck,
  markCheck,
];
const opInput = inputs.choice(
  'batch operation',
  STEPS.map((step) => step.definition.name),
);

export type BatchResult =
  | Awaited<ReturnType<(typeof STEPS)[number]>>
  | Awaited<ReturnType<typeof setStatus>>[number];

async function runLine(transaction: Transaction, line: string): Promise<BatchResult> {
  const { op, ...input } = parseObject(line) ?? {};
  if (op === undefined) {
    throw new NexusError(
      'invalid_import',
      'it is not a JSON object with an "op"',
      'Write one object a line, such as {"op":"create","title":"Fix login"}.',
    );
  }
  const name = validate('batch', opInput, op);
  const result = await STEPS.find((step) => step.definition.name === name)!.within(transaction, input);
  return Array.isArray(result) && typeof input.id === 'string' ? result[0]! : result;
}

/** Runs JSON Lines of operations as one transaction, and returns the result of each. Later lines see earlier ones. */
export const runBatch = defineOperation({
  name: 'batch',
  input: v.strictObject({ lines: v.string(), dryRun: inputs.flag() }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    write(context, { operation: 'batch', dryRun: input.dryRun }, async (transaction) => {
      const lines = inputs.splitLines(input.lines);
      const results: BatchResult[] = [];
      for (const [at, line] of lines.entries()) {
        try {
          if (line.trim() !== '') results.push(await runLine(transaction, line));
        } catch (error) {
          const isWrongInput = error instanceof NexusError && error.code === 'invalid_input';
          throw atPlace(
            `line ${at + 1}`,
            isWrongInput
              ? new NexusError(
                  error.code,
                  error.message,
                  'Nothing was changed. docs/scripting.md lists the inputs of each op.',
                )
              : error,
          );
        }
        context.progress?.('Running the batch', at + 1, lines.length);
      }
      return results;
    }),
});
