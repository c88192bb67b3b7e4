/**
 * Gives each record a uid that any clone would give it: the digest of the format, the source's name and the id.
 * Where an id is repeated, the oldest record has that uid, and the others add their creation date.
 * A record that was imported before keeps its task, however the source has moved or reused its id since.
 */
import { compareText, groupBy } from '../../model/collections.ts';
import { foldCase } from '../../model/ids.ts';
import { digest } from '../../store/seal.ts';
import type { Transaction } from '../../store/transaction.ts';
import { importedState } from './imported-state.ts';
import { warn, type Notices, type SourceRecord } from './source.ts';

/** What an earlier import said of a task. */
interface Known {
  uid: string;
  title: unknown;
  created: unknown;
}

/** How sure it is that a record is a known task, surest first. */
const LIKENESSES: ((record: SourceRecord, known: Known) => boolean)[] = [
  (record, known) => record.title === known.title && record.created === known.created,
  (record, known) => record.title === known.title,
  (record, known) => record.created === known.created,
  // Nothing is left to tell them apart by, so the id decides.
  (record) => record.created === undefined || record.deleted,
];

function byAge(a: SourceRecord, b: SourceRecord): number {
  return (
    compareText(a.created ?? '', b.created ?? '') ||
    Number(a.archived) - Number(b.archived) ||
    compareText(a.title, b.title)
  );
}

/** The uids that records with one id may have got before. */
function earlierUids({ index }: Transaction, plain: string, { id, source, uid }: SourceRecord): string[] {
  if (index.rowOf(plain) === undefined || uid) return [];
  const namesakes = index
    .tasks(index.withAlias(id))
    .filter((task) => task.uid !== plain && foldCase(task.source ?? '') === foldCase(source));
  return [plain, ...namesakes.map((task) => task.uid)];
}

function assignGroup(
  transaction: Transaction,
  plain: string,
  group: SourceRecord[],
  earlier: string[],
  uids: Map<SourceRecord, string>,
): void {
  const taken = new Set(earlier);
  let unmatched = earlier.map((uid): Known => {
    const imported = importedState(transaction.registers(uid));
    return { uid, title: imported.get('title'), created: imported.get('created') };
  });
  for (const isLike of earlier.length > 0 ? LIKENESSES : []) {
    for (const record of group.filter((one) => !uids.has(one))) {
      const match = unmatched.find((known) => isLike(record, known));
      if (match) uids.set(record, match.uid);
      unmatched = unmatched.filter((known) => known !== match);
    }
  }
  const repeats = new Map<string, number>();
  for (const record of group.filter((one) => !uids.has(one))) {
    const created = record.created ?? '';
    let [uid, repeat] = [plain, repeats.get(created) ?? 0];
    while (taken.has(uid)) uid = digest(`${plain}\n${created}\n${repeat++}`);
    repeats.set(created, repeat);
    taken.add(uid);
    uids.set(record, uid);
  }
}

/** Finds each record's uid, and loads those tasks. */
export async function assignUids(
  transaction: Transaction,
  format: string,
  records: SourceRecord[],
  notices: Notices,
): Promise<Map<SourceRecord, string>> {
  const groups = groupBy(
    records,
    (record) => record.uid ?? digest(`${format}\n${foldCase(record.source)}\n${foldCase(record.id)}`),
  );
  const earlier = new Map(
    [...groups].map(([plain, group]) => [plain, earlierUids(transaction, plain, group[0]!)]),
  );
  await transaction.load(
    records.flatMap((record) => (record.private ? (record.uid ?? []) : [])),
    'private',
  );
  await transaction.load([...earlier.values()].flat());

  const uids = new Map<SourceRecord, string>();
  for (const [plain, group] of groups) {
    assignGroup(transaction, plain, group.toSorted(byAge), earlier.get(plain)!, uids);
    const live = group.filter((record) => !record.deleted && !record.outside);
    if (live.length > 1)
      warn(
        notices,
        live[0]!,
        `${live.length} tasks have this id, and all came in: ${live.map(({ place }) => place).join(', ')}`,
      );
  }
  await transaction.load([...uids.values()]);
  return uids;
}
