import * as v from 'valibot';
import type { Check } from '../../model/review/checks.ts';
import { defineOperation, EVERY_SURFACE } from '../../store/operation.ts';
import { read } from '../../store/snapshot.ts';
import * as inputs from '../../tasks/inputs.ts';

export const listChecks = defineOperation({
  name: 'verify list',
  input: v.strictObject({ id: inputs.taskId() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id }) => read(context, (view): Check[] => view.index.task(view.resolve(id)).checks ?? []),
});
