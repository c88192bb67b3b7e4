import * as v from 'valibot';
import { foldCase } from '../model/ids.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';

/** The ids that start with a prefix: those of open tasks or, if there are none, of closed ones. */
export const completeId = defineOperation({
  name: 'completion',
  input: v.strictObject({ prefix: v.string(), closedFirst: v.optional(v.boolean(), false) }),
  surfaces: EVERY_SURFACE,
  run: (context, { prefix, closedFirst }) =>
    read(context, (view) => {
      const open = view.select('open');
      const groups = [() => open, () => view.select('all').slice(open.length)];
      for (const rows of closedFirst ? groups.toReversed() : groups) {
        const ids = view.ids(rows()).filter((id) => foldCase(id).startsWith(foldCase(prefix)));
        if (ids.length > 0) return ids;
      }
      return [];
    }),
});
