/** Editing a task as a Markdown file: open it, let a person change it, then save only what they changed. */
import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import type { Values } from '../model/event.ts';
import { displayValue, isObject, sameValue, type Json, type JsonObject } from '../model/json.ts';
import { Registers } from '../model/registers.ts';
import { didYouMean } from '../model/suggest.ts';
import { renderMarkdown } from '../model/task-file.ts';
import { defineMutation } from '../store/mutation.ts';
import { defineOperation, EVERY_SURFACE, validate } from '../store/operation.ts';
import { eventsOf, read } from '../store/snapshot.ts';
import type { Transaction } from '../store/transaction.ts';
import type { View } from '../store/view.ts';
import { attributesInput, members, valuesOf } from './attributes.ts';
import { setAcyclic } from './edges.ts';
import { parseMarkdown } from './front-matter.ts';
import * as inputs from './inputs.ts';
import { renaming } from './naming.ts';
import { tagging } from './set-tags.ts';
import { changeTask, uidOf, type Target } from './targets.ts';

const KEYS = [
  'title',
  'status',
  'priority',
  'tags',
  'deps',
  'parent',
  'assignee',
  'due',
  'defer',
  'fields',
] as const;

const changesInput = v.strictObject({
  ...attributesInput(),
  title: v.optional(inputs.title()),
  status: v.optional(inputs.status()),
  tags: inputs.list(inputs.tag()),
});

function fileOf(view: View, row: number): string {
  const task = { ...view.index.task(row), ...view.summary(row) };
  return renderMarkdown(Object.fromEntries(KEYS.map((key) => [key, task[key]])), task.body);
}

function mistake(message: string, hint: string): NexusError {
  return new NexusError('invalid_front_matter', message, hint);
}

function parseFile(text: string): { values: JsonObject; body: string } {
  const { entries, body, mistakes } = parseMarkdown(text);
  const [first] = mistakes;
  if (first)
    throw mistake(
      `line ${first.line} of the front matter: ${first.message}`,
      'Put text with special characters in double quotes.',
    );
  if (!entries)
    throw mistake(
      'the file does not start with front matter',
      'Keep the block between the two --- lines at the top.',
    );
  const values: JsonObject = {};
  for (const [typedKey, value] of entries) {
    const key = KEYS.find((known) => known === typedKey.toLowerCase());
    if (!key)
      throw mistake(
        `'${typedKey}' is not a key of the front matter`,
        `${didYouMean(typedKey, KEYS)}Custom values go under \`fields:\`.`,
      );
    if (key in values) throw mistake(`the front matter has '${key}' twice`, 'Keep one.');
    values[key] = value;
  }
  return { values, body };
}

function listOf(value: Json | undefined): string[] {
  if (value === null || value === undefined) return [];
  return Array.isArray(value)
    ? value.map(displayValue)
    : displayValue(value)
        .split(',')
        .map((item) => item.trim());
}

function changedFields(before: Json | undefined, after: Json): JsonObject {
  if (after !== null && !isObject(after))
    throw mistake('`fields` must hold indented `name: value` lines', 'Indent each by two spaces.');
  const [old, edited] = [isObject(before) ? before : {}, after ?? {}];
  const names = Object.keys({ ...old, ...edited }).filter((name) => !sameValue(old[name], edited[name]));
  return Object.fromEntries(names.map((name) => [name, edited[name] ?? null]));
}

/** The values for what differs between two front matters. A key that was left out stays as it is. */
function changedValues(
  transaction: Transaction,
  target: Target,
  before: JsonObject,
  after: JsonObject,
): Values {
  const only = (key: string, has: JsonObject, lacks: JsonObject): string[] =>
    key in after ? listOf(has[key]).filter((item) => !listOf(lacks[key]).includes(item)) : [];
  const changes: JsonObject = { tags: only('tags', after, before) };
  for (const [key, value] of Object.entries(after)) {
    if (key === 'tags' || key === 'deps' || sameValue(value, before[key])) continue;
    if (key === 'fields') changes[key] = changedFields(before[key], value);
    else if (key === 'status' || key === 'priority') changes[key] = displayValue(value).toLowerCase();
    else changes[key] = value === null ? (key === 'title' ? '' : null) : displayValue(value);
  }
  const { title, status, tags, ...attributes } = validate('edit', changesInput, changes);
  const uids = (ids: string[]): string[] => ids.map((id) => uidOf(transaction, id));
  return {
    ...(title && renaming(transaction, target, title)),
    ...(status && { status }),
    ...valuesOf(transaction, attributes),
    ...tagging(transaction.registers(target.uid), tags, only('tags', before, after)),
    ...members('dep', uids(only('deps', before, after)), null),
    ...members('dep', uids(only('deps', after, before)), true),
  };
}

export interface TaskFile {
  id: string;
  uid: string;
  text: string;
  /** The edits of the body that the text holds. */
  seen: string[];
}

export const openTaskFile = defineOperation({
  name: 'edit',
  input: v.strictObject({ id: inputs.taskId() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id }) =>
    read(context, async (view): Promise<TaskFile> => {
      const row = view.resolve(id);
      const seen = Registers.of(await eventsOf(view, row)).headNames(['body']);
      return { id: view.id(row), uid: view.index.uidOf(row), text: fileOf(view, row), seen };
    }),
});

/** Saves an edited file. Given the file as it was opened, it keeps what others have changed meanwhile. */
export const saveTaskFile = defineMutation({
  name: 'edit',
  input: v.strictObject({
    id: inputs.taskId(),
    text: v.string(),
    opened: v.optional(v.object({ text: v.string(), seen: v.array(v.string()) })),
  }),
  apply: (transaction, { id, text, opened }) =>
    changeTask(transaction, id, (target) => {
      const [before, after] = [
        parseFile(opened?.text ?? fileOf(transaction.view, target.row)),
        parseFile(text),
      ];
      const changed = setAcyclic(
        transaction,
        target.uid,
        changedValues(transaction, target, before.values, after.values),
      );
      if (after.body === before.body) return changed;
      const body = validate('edit', inputs.text('body'), after.body);
      return transaction.set(target.uid, { body: body || null }, opened && { over: opened.seen }) || changed;
    }),
});
