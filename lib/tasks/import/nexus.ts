import { FILE_MODE } from '../../git/tree.ts';
import { assertSupported } from '../../model/format.ts';
import { FORMAT_PATH, isRendering, PROJECT, PURGED_PATH, subjectOfEvents } from '../../store/layout.ts';
import { Purged } from '../../store/purged.ts';
import type { Transaction } from '../../store/transaction.ts';
import { parseArchive, type ArchivedFile } from '../archive.ts';
import type { ImportReport } from './source.ts';

/** Keeps a file that is not events, by the rule of a merge: of two versions, the one with the greater object id. */
async function takeOtherFiles(transaction: Transaction, files: ArchivedFile[]): Promise<void> {
  const entries = await transaction.files.entries(files.map(({ path }) => path));
  for (const [at, { path, content }] of files.entries()) {
    const present = entries[at];
    if (
      !present ||
      (present.mode === FILE_MODE && transaction.files.objects.idOfBlob(content) > present.oid)
    ) {
      transaction.putFile({ path, to: content });
    }
  }
}

/** Merges a `nexus` export into the store: every event and file that the store lacks and has not purged. */
export async function applyArchive(transaction: Transaction, text: string): Promise<ImportReport> {
  const archive = parseArchive(text);
  assertSupported(archive.format, 'write');
  const purged = new Purged((await transaction.files.read([PURGED_PATH]))[0]);
  const files = archive.files.filter(
    ({ path }) => path !== FORMAT_PATH && path !== PURGED_PATH && !isRendering(path) && !purged.removes(path),
  );
  await takeOtherFiles(
    transaction,
    files.filter(({ path }) => !subjectOfEvents(path)),
  );

  const report: ImportReport = { created: 0, updated: 0, unchanged: 0, skipped: [], warnings: [] };
  await transaction.load(files.flatMap(({ path }) => subjectOfEvents(path) ?? []));
  for (const [at, { path, content }] of files.entries()) {
    const subject = subjectOfEvents(path);
    if (subject === undefined) continue;
    const isNew = transaction.registers(subject).writes.length === 0;
    const changed = transaction.absorb(subject, purged.surviving(content));
    if (subject === PROJECT) continue;
    const deletion = transaction
      .registers(subject)
      .heads('deleted')
      .find(({ event }) => event.set?.deleted)?.event;
    if (deletion?.undoes && !isNew && !content.includes(deletion.id)) {
      report.skipped.push({
        source: transaction.view.idOfUid(subject),
        reason: `deleted here; \`nexus undo ${deletion.tx}\` brings it back`,
      });
    } else report[!changed ? 'unchanged' : isNew ? 'created' : 'updated']++;
    transaction.context.progress?.('Importing tasks', at + 1, files.length);
  }
  return report;
}
