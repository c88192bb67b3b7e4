import * as v from 'valibot';
import { houseActor } from '../store/context.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import * as inputs from '../tasks/inputs.ts';
import { summariesIn } from './summary.ts';

/** The reviews of open tasks. Those that wait for the actor come first. */
export const listReviews = defineOperation({
  name: 'review list',
  input: v.strictObject({ all: inputs.flag(), mine: inputs.flag() }),
  surfaces: EVERY_SURFACE,
  run: (context, { all, mine }) =>
    read(context, (view) => {
      const reviews = summariesIn(view, () => houseActor(context, view.repository).name, all);
      return [...reviews.filter(({ next }) => next), ...reviews.filter(({ next }) => !next && !mine)];
    }),
});
