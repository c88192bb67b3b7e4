import * as v from 'valibot';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import * as inputs from './inputs.ts';

export const listDependants = defineOperation({
  name: 'dependants',
  input: v.strictObject({ id: inputs.taskId() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id }) =>
    read(context, (view) => view.summaries(view.ordered(view.dependants(view.resolve(id))))),
});
