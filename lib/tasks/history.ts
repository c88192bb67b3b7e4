import * as v from 'valibot';
import { dateNumber, endOf, parseDate, startOf } from '../model/dates.ts';
import { CHANGE_TYPES, historyOf, type Change, type HistoryEntry } from '../model/history.ts';
import { foldCase, isUid } from '../model/ids.ts';
import type { Json } from '../model/json.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { resolveId } from '../store/resolve-id.ts';
import { eventsOf, read } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import * as inputs from './inputs.ts';

/** The same change, naming other tasks by id. */
export function withIds<Kind extends Change>(view: View, change: Kind): Kind {
  if (change.type !== 'deps' && change.type !== 'parent' && change.type !== 'link') return change;
  const idOf = (value: Json): Json => (isUid(value) ? view.idOfUid(value) : value);
  return { ...change, from: idOf(change.from), to: idOf(change.to) };
}

export async function historyIn(view: View, row: number): Promise<HistoryEntry[]> {
  return historyOf(await eventsOf(view, row)).map((entry) => withIds(view, entry));
}

/** The inputs that narrow a list of changes by who made them, and when. */
export const periodInput = () => ({
  author: v.optional(v.string(), ''),
  since: v.optional(v.string()),
  until: v.optional(v.string()),
});

/** The first and last millisecond of a period. A whole day counts at either end. */
export function periodOf(
  view: View,
  { since, until }: { since?: string | undefined; until?: string | undefined },
): [number, number] {
  const date = (typed: string): number => dateNumber(parseDate(typed, view.now, 'past'));
  return [
    since === undefined ? -Infinity : startOf(date(since)),
    until === undefined ? Infinity : endOf(date(until)),
  ];
}

/** A task's changes, oldest first. */
export const taskHistory = defineOperation({
  name: 'history',
  input: v.strictObject({
    id: inputs.taskId(),
    ...periodInput(),
    type: inputs.list(inputs.choice('type of change', CHANGE_TYPES)),
    reverse: inputs.flag(),
    /** Keeps the latest so many. */
    limit: inputs.limit(),
  }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    read(context, async (view) => {
      const [start, end] = periodOf(view, input);
      const entries = await historyIn(view, resolveId(view, input.id, 'deleted too'));
      const kept = entries
        .filter(({ type }) => input.type.length === 0 || input.type.includes(type))
        .filter(({ author }) => foldCase(author).includes(foldCase(input.author)))
        .filter(({ time }) => Date.parse(time) >= start && Date.parse(time) <= end)
        .slice(-input.limit);
      return input.reverse ? kept.toReversed() : kept;
    }),
});
