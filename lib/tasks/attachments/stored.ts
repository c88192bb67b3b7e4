import type { Attachment } from '../../model/attachments.ts';
import { NexusError } from '../../model/errors.ts';
import { didYouMean } from '../../model/suggest.ts';
import { attachmentPath } from '../../store/layout.ts';
import type { Stores } from '../../store/stores.ts';
import type { View } from '../../store/view.ts';
import { assertSafePath } from './attach.ts';

/** The attachment at a path or, if that is a folder, those in it. */
export function attachmentsAt(
  view: View,
  row: number,
  typed: string,
): { found: Attachment[]; isFolder: boolean } {
  const path = typed.replace(/^attachment:/, '').replace(/(?<=.)\/$/, '');
  assertSafePath(path);
  const all = view.index.task(row).attachments ?? [];
  const exact = all.filter((one) => one.path === path);
  const found =
    exact.length > 0
      ? exact
      : all.filter((one) => `${one.path.normalize()}/`.startsWith(`${path.normalize()}/`));
  if (found.length > 0) return { found, isFolder: found[0]!.path.normalize() !== path.normalize() };
  const id = view.id(row);
  throw new NexusError(
    'not_found',
    `${id} has no attachment ${path}`,
    `${didYouMean(
      path,
      all.map((one) => one.path),
    )}\`nexus attachment list ${id}\` lists them.`,
  );
}

/** Contents are read by their path in the store, never by the object id that an event names, which could be any object's. */
export async function contentsOf(
  view: View,
  stores: Stores,
  row: number,
  attachments: readonly Attachment[],
): Promise<Buffer[]> {
  const files = stores.files(view.index.sideOf(row));
  const contents = await files.read(attachments.map(({ oid }) => attachmentPath(view.index.uidOf(row), oid)));
  return contents.map((content, at) => {
    if (content) return content;
    throw new NexusError(
      'damaged_store',
      `the content of ${attachments[at]!.path} is not in the store`,
      'Attach it again, with --force.',
    );
  });
}
