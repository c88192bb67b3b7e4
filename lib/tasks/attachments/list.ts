import * as v from 'valibot';
import type { Attachment } from '../../model/attachments.ts';
import { Registers } from '../../model/registers.ts';
import { defineOperation, EVERY_SURFACE } from '../../store/operation.ts';
import { read, withFiles } from '../../store/snapshot.ts';
import * as inputs from '../inputs.ts';
import { referencesOf } from './references.ts';

export interface ListedAttachment extends Attachment {
  /** What points to it: `body`, `note 2`, `c-1`, `review`, or a page's path. */
  usedBy: string[];
}

export const listAttachments = defineOperation({
  name: 'attachment list',
  input: v.strictObject({ id: inputs.taskId() }),
  surfaces: EVERY_SURFACE,
  run: (context, { id }) =>
    read(context, (view): ListedAttachment[] | Promise<ListedAttachment[]> => {
      const row = view.resolve(id);
      const { attachments, uid } = view.index.task(row);
      if (!attachments) return [];
      return withFiles(view, async (stores) => {
        const parts = (await stores.eventsWithLocal(view.index.sideOf(row), uid)).map((events) =>
          Registers.of(events),
        );
        const { users } = await referencesOf(view, stores, row, parts);
        return attachments.map((attachment) => ({
          ...attachment,
          usedBy: [...(users.get(attachment.path) ?? [])],
        }));
      });
    }),
});
