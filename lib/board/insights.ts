import * as v from 'valibot';
import { measureFlow, type Insights } from '../model/insights.ts';
import type { Task } from '../model/task.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import * as inputs from '../tasks/inputs.ts';
import { selectionInput, selectRows } from '../tasks/select.ts';

const TASKS_AT_ONCE = 2000;
const MOST_DAYS = 3650;

function* tasksOf(view: View, rows: number[]): Generator<Task> {
  for (let at = 0; at < rows.length; at += TASKS_AT_ONCE)
    yield* view.index.tasks(rows.slice(at, at + TASKS_AT_ONCE));
}

/** Cumulative flow, throughput and cycle time of the last `days`, for the tasks that a query names now. */
export const insightsOf = defineOperation({
  name: 'serve',
  input: v.strictObject({
    ...selectionInput(),
    days: v.optional(
      v.pipe(
        inputs.count('the days'),
        v.minValue(1),
        v.maxValue(MOST_DAYS, `the limit is ${MOST_DAYS} days`),
      ),
      90,
    ),
  }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    read(
      context,
      (view): Insights =>
        measureFlow(tasksOf(view, selectRows(view, { ...input, all: true }).rows), view.now, input.days),
      input,
    ),
});
