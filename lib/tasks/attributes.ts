import * as v from 'valibot';
import { currentBranch } from '../git/refs.ts';
import { parseDate } from '../model/dates.ts';
import { NexusError } from '../model/errors.ts';
import type { Values } from '../model/event.ts';
import { foldCase } from '../model/ids.ts';
import type { Json } from '../model/json.ts';
import type { Transaction } from '../store/transaction.ts';
import * as inputs from './inputs.ts';
import { uidOf } from './targets.ts';

/** The inputs that creating and editing share. Null clears one. */
export const attributesInput = () => ({
  body: v.optional(inputs.text('body')),
  priority: v.optional(inputs.priority()),
  parent: v.nullish(inputs.taskId()),
  assignee: v.nullish(inputs.name('assignee')),
  due: v.nullish(v.string()),
  defer: v.nullish(v.string()),
  fields: v.optional(inputs.fields()),
  /** True scopes the task to this branch; false makes it repository-wide. */
  here: v.optional(v.boolean()),
});

export type Attributes = v.InferOutput<v.ObjectSchema<ReturnType<typeof attributesInput>, undefined>>;

/** The registers of a set that has these members, or has them no longer. */
export function members(family: string, names: readonly string[], value: true | null): Values {
  return Object.fromEntries(names.map((name) => [`${family}/${name}`, value]));
}

/** The spelling that a list already has for a name that differs only in case. */
export function spellingIn(known: readonly string[], name: string): string {
  return known.find((candidate) => foldCase(candidate) === foldCase(name)) ?? name;
}

function branchForScope(transaction: Transaction): string {
  const branch = currentBranch(transaction.view.repository);
  if (branch !== undefined) return branch;
  throw new NexusError(
    'no_branch',
    'no branch is checked out to scope the task to',
    'Run `git switch BRANCH`, or leave out --here.',
  );
}

export function valuesOf(transaction: Transaction, attributes: Attributes): Values {
  const values: Values = {};
  const put = <Given>(
    name: string,
    given: Given | null | undefined,
    convert: (given: Given) => Json,
  ): void => {
    if (given !== undefined) values[name] = given === null || given === '' ? null : convert(given);
  };
  const date = (typed: string): string => parseDate(typed, transaction.startedAt, 'future');

  put('body', attributes.body, String);
  put('priority', attributes.priority, String);
  put('parent', attributes.parent, (id) => uidOf(transaction, id));
  put('assignee', attributes.assignee, (name) => (name === 'me' ? transaction.actor.name : name));
  put('due', attributes.due, date);
  put('defer', attributes.defer, date);
  put('scope', attributes.here, (here) => (here ? branchForScope(transaction) : null));
  for (const [name, value] of Object.entries(attributes.fields ?? {}))
    put(`field/${name}`, value, (given) => given);
  return values;
}
