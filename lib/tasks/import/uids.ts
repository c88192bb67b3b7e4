import { compareText, groupBy } from '../../model/collections.ts';
import { foldCase } from '../../model/ids.ts';
import { digest } from '../../store/seal.ts';
import type { Transaction } from '../../store/transaction.ts';
import { importedState } from './imported-state.ts';
import type { Notices, SourceRecord } from './source.ts';

function byAge(a: SourceRecord, b: SourceRecord): number {
  return (
    compareText(a.created ?? '', b.created ?? '') ||
    Number(a.archived) - Number(b.archived) ||
    compareText(a.title, b.title)
  );
}

/**
 * Gives each record a uid that any clone would give it, and loads those tasks.
 *
 * The uid comes from the format, the source's name and the id. Where an id is repeated, the oldest record has that uid
 * and the others add their creation date, so none changes when a file moves or the id is used once more.
 */
export async function assignUids(
  transaction: Transaction,
  format: string,
  records: SourceRecord[],
  notices: Notices,
): Promise<Map<SourceRecord, string>> {
  const { index } = transaction;
  const groups = groupBy(
    records,
    (record) => record.uid ?? digest(`${format}\n${foldCase(record.source)}\n${foldCase(record.id)}`),
  );
  await transaction.load(
    records.flatMap((record) => (record.private ? (record.uid ?? []) : [])),
    'private',
  );
  await transaction.load([...groups.keys()]);

  /** Whether the plain uid went to some other record: one whose id is now used again, or another project's. */
  const isAnothers = (plain: string, dated: string, record: SourceRecord): boolean => {
    if (record.uid || !record.created) return false;
    const imported = importedState(transaction.registers(plain));
    if (imported.get('created') === record.created) return false;
    return imported.get('title') !== record.title || index.rowOf(dated) !== undefined;
  };

  const uids = new Map<SourceRecord, string>();
  for (const [plain, group] of groups) {
    const repeats = new Map<string, number>();
    for (const [at, record] of group.toSorted(byAge).entries()) {
      const created = record.created ?? '';
      const repeat = repeats.get(created) ?? 0;
      const dated = (): string => digest(`${plain}\n${created}\n${repeat}`);
      const isPlain = at === 0 && (index.rowOf(plain) === undefined || !isAnothers(plain, dated(), record));
      if (!isPlain) repeats.set(created, repeat + 1);
      uids.set(record, isPlain ? plain : dated());
    }
    const live = group.filter((record) => !record.deleted);
    if (live.length > 1)
      notices.warnings.push(
        `${live[0]!.id}: ${live.length} tasks have this id, and all came in: ${live.map(({ place }) => place).join(', ')}`,
      );
  }
  await transaction.load([...uids.values()]);
  return uids;
}
