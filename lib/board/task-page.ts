import * as v from 'valibot';
import { historyOf, type HistoryEntry } from '../model/history.ts';
import { Registers } from '../model/registers.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read, withFiles } from '../store/snapshot.ts';
import { attachmentsWithUsers, type ListedAttachment } from '../tasks/attachments/list.ts';
import { withIds } from '../tasks/history.ts';
import * as inputs from '../tasks/inputs.ts';
import { detailOf, type TaskDetail } from '../tasks/show.ts';

export interface TaskPage extends TaskDetail {
  attachments: ListedAttachment[];
  /** The latest of `historyLength` entries. */
  history: HistoryEntry[];
  historyLength: number;
  /** The edits that `body` holds, to give back to `saveBody`. */
  seen: string[];
}

/** All that a task's page shows, from one snapshot. */
export const taskPage = defineOperation({
  name: 'serve',
  input: v.strictObject({ id: inputs.taskId(), history: inputs.limit() }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    read(context, (view) =>
      withFiles(view, async (stores): Promise<TaskPage> => {
        const row = view.resolve(input.id);
        const events = await stores.eventsWithLocal(view.index.sideOf(row), view.index.uidOf(row));
        const [parts, history] = [events.map((own) => Registers.of(own)), historyOf(events[0]!)];
        return {
          ...detailOf(view, row),
          attachments: await attachmentsWithUsers(view, stores, row, parts),
          history: history.slice(-input.history).map((entry) => withIds(view, entry)),
          historyLength: history.length,
          seen: parts[0]!.headNames(['body']),
        };
      }),
    ),
});
