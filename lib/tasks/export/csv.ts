import { stringify } from 'csv-stringify/sync';
import { unique } from '../../model/collections.ts';
import { displayValue } from '../../model/json.ts';
import type { View } from '../../store/view.ts';

const COLUMNS = [
  'id',
  'uid',
  'title',
  'status',
  'priority',
  'tags',
  'deps',
  'parent',
  'assignee',
  'due',
  'defer',
  'created',
  'updated',
] as const;

/** A row for each task, and a column for each custom field. */
export function csvOf(view: View, rows: number[]): string {
  const [summaries, tasks] = [view.summaries(rows), view.index.tasks(rows)];
  const fields = unique(tasks.flatMap((task) => Object.keys(task.fields))).toSorted();
  const records = tasks.map((task, at) => [
    ...COLUMNS.map((column) => [summaries[at]![column] ?? []].flat().join(', ')),
    task.body,
    ...fields.map((name) => (Object.hasOwn(task.fields, name) ? displayValue(task.fields[name]!) : '')),
  ]);
  const header = [...COLUMNS, 'body', ...fields.map((name) => (name === 'body' ? 'fields.body' : name))];
  return stringify([header, ...records], { escape_formulas: true, quoted_match: /[\r;\t]/ });
}
