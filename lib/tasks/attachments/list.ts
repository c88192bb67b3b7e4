import * as v from 'valibot';
import type { Attachment } from '../../model/attachments.ts';
import { Registers } from '../../model/registers.ts';
import { defineOperation, EVERY_SURFACE } from '../../store/operation.ts';
import { read, withFiles } from '../../store/snapshot.ts';
import type { Stores } from '../../store/stores.ts';
import type { View } from '../../store/view.ts';
import * as inputs from '../inputs.ts';
import { referencesOf } from './references.ts';

export interface ListedAttachment extends Attachment {
  /** What points to it: `body`, `note 2`, `c-1`, `review`, or a page's path. */
  usedBy: string[];
}

export async function attachmentsWithUsers(
  view: View,
  stores: Stores,
  row: number,
  parts: Registers[],
): Promise<ListedAttachment[]> {
  const { users } = await referencesOf(view, stores, row, parts);
  return (view.index.task(row).attachments ?? []).map((attachment) => ({
    ...attachment,
    usedBy: [...(users.get(attachment.path) ?? [])],
  }));
}

export const listAttachments = defineOperation({
  name: 'attachment list',
  input: v.strictObject({ id: inputs.taskId() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id }) =>
    read(context, (view) =>
      withFiles(view, async (stores) => {
        const row = view.resolve(id);
        const events = await stores.eventsWithLocal(view.index.sideOf(row), view.index.uidOf(row));
        return attachmentsWithUsers(
          view,
          stores,
          row,
          events.map((own) => Registers.of(own)),
        );
      }),
    ),
});
