import fc from 'fast-check';
import * as nexus from '../../lib/index.ts';
import type { Sandbox } from './sandbox.ts';

const WORDS = ['alpha', 'beta', 'gamma', 'δέλτα'];

/** Each takes a task, another task and a small number. */
const EDITS = {
  create: (context, _id, other, n) =>
    nexus.createTask(context, { title: WORDS[n]!, deps: n % 2 ? [other] : [] }),
  status: (context, id, _other, n) => nexus.setStatus(context, { id, status: nexus.STATUSES[n + 1]! }),
  reopen: (context, id) => nexus.reopenTasks(context, { id }),
  priority: (context, id, _other, n) => nexus.setPriority(context, { id, priority: nexus.PRIORITIES[n]! }),
  tag: (context, id, _other, n) =>
    nexus.setTags(context, { id, [n % 2 ? 'add' : 'remove']: [WORDS[n >> 1]] }),
  dep: (context, id, other, n) => nexus.setDeps(context, { id, [n ? 'add' : 'remove']: [other] }),
  parent: (context, id, other, n) => nexus.editTasks(context, { id, parent: n ? other : null }),
  rename: (context, id, _other, n) => nexus.renameTask(context, { id, title: WORDS[n]! }),
  body: (context, id, _other, n) =>
    nexus.editTasks(context, { id, body: WORDS.with(n, `${context.now()}`).join('\n\n') }),
  append: (context, id) => nexus.editTasks(context, { id, append: `more ${context.now()}` }),
  note: (context, id) => nexus.noteTask(context, { id, text: `note ${context.now()}` }),
  remove: (context, id) => nexus.removeTasks(context, { id }),
  undo: (context) => nexus.undoTransaction(context, {}),
};

const REFUSALS = ['cycle', 'changed_since', 'nothing_to_undo'];

export const anyEdit = fc.record({
  kind: fc.constantFrom(...Object.keys(EDITS)),
  first: fc.nat(9),
  second: fc.nat(9),
  n: fc.nat(3),
});

/** Makes an edit, unless Nexus rightly refuses it. */
export async function applyEdit(sandbox: Sandbox, { kind, first, second, n }) {
  const ids = await sandbox.ids('', { all: true });
  try {
    if (ids.length === 0) await sandbox.create('first');
    else await EDITS[kind](sandbox.context, ids[first % ids.length], ids[second % ids.length], n);
  } catch (error) {
    if (!(error instanceof nexus.NexusError && REFUSALS.includes(error.code))) throw error;
  }
}
