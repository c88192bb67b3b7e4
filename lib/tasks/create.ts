import * as v from 'valibot';
import { slugOf } from '../model/ids.ts';
import type { TaskSummary } from '../model/task.ts';
import { defineMutation } from '../store/mutation.ts';
import type { Transaction } from '../store/transaction.ts';
import { attributesInput, members, valuesOf } from './attributes.ts';
import { assertNoCycle } from './edges.ts';
import * as inputs from './inputs.ts';
import { chosenSlug, freeSlug } from './naming.ts';
import { uidOf } from './targets.ts';

export const newTaskInput = v.strictObject({
  title: inputs.title(),
  id: v.optional(inputs.newId()),
  status: v.optional(inputs.status(), 'todo'),
  tags: inputs.list(inputs.tag()),
  deps: inputs.list(inputs.taskId()),
  private: v.optional(v.boolean()),
  ...attributesInput(),
});

/** Adds a task and returns its row. */
export function addTask(transaction: Transaction, input: v.InferOutput<typeof newTaskInput>): number {
  const { title, id, status } = input;
  const deps = input.deps.map((dep) => uidOf(transaction, dep));
  const values = {
    ...valuesOf(transaction, input),
    ...members('tag', input.tags, true),
    ...members('dep', deps, true),
  };
  const uid = transaction.create(
    (newUid) => ({
      title,
      slug: id === undefined ? freeSlug(transaction, slugOf(title), newUid) : chosenSlug(transaction, id),
      status,
      priority: 'normal',
      ...values,
    }),
    input.private === undefined ? undefined : input.private ? 'private' : 'shared',
  );
  // Only through its parent can anything wait for a new task.
  if (input.parent && deps.length > 0) assertNoCycle(transaction, uid, values);
  return transaction.index.rowOf(uid)!;
}

export const createTask = defineMutation({
  name: 'create',
  input: newTaskInput,
  apply(transaction, input): TaskSummary {
    const row = addTask(transaction, input);
    return transaction.view.summary(row);
  },
});
