import { noValues, type Values } from '../../model/event.ts';
import { foldCase, isUid } from '../../model/ids.ts';
import { asNote } from '../../model/task.ts';
import { digest } from '../../store/seal.ts';
import type { Transaction } from '../../store/transaction.ts';
import { LinkTargets } from './link-targets.ts';
import { projectOf, warn, type Notices, type Source, type SourceRecord } from './source.ts';

/** Turns records into the values of their tasks' registers, with links resolved to uids. */
export class RecordValues {
  readonly #transaction: Transaction;
  readonly #uids: Map<SourceRecord, string>;
  readonly #targets: LinkTargets;
  readonly #notices: Notices;

  constructor(transaction: Transaction, source: Source, uids: Map<SourceRecord, string>, notices: Notices) {
    this.#transaction = transaction;
    this.#uids = uids;
    this.#targets = new LinkTargets(source);
    this.#notices = notices;
  }

  of(record: SourceRecord, created: string): Values {
    const values = noValues();
    for (const key of ['title', 'status', 'priority'] as const) values[key] = record[key];
    // What Nexus exported keeps its own id and has no other source.
    if (!record.uid) values.source = record.source;
    for (const key of ['assignee', 'scope', 'branch', 'due', 'defer', 'body'] as const)
      if (record[key]) values[key] = record[key];
    // Tags match in any case, so the first spelling serves.
    for (const tag of new Map(record.tags.toReversed().map((name) => [foldCase(name), name])).values())
      values[`tag/${tag}`] = true;
    for (const alias of record.uid ? record.aliases : [record.id, ...record.aliases])
      values[`alias/${alias}`] = true;
    for (const [name, value] of record.fields) values[`field/${name}`] = value;
    this.#addNotes(values, record, created);
    this.#addLinks(values, record);
    return values;
  }

  #addNotes(values: Values, record: SourceRecord, created: string): void {
    const registers = this.#transaction.registers(this.#uids.get(record)!);
    const present =
      record.notes.length === 0
        ? []
        : registers
            .names()
            .filter((name) => name.startsWith('note/'))
            .map((name) => name.slice(5));
    for (const [at, { id, author, time = created, text }] of record.notes.entries()) {
      // With no id a note goes by its text, as its place changes when others come before it.
      const mark = `-${digest(text).slice(0, 8)}`;
      // Our own export, read back into the store that it came from, has its notes there under other names.
      const isSame = (name: string): boolean =>
        !(`note/${name}` in values) &&
        (name.endsWith(mark) ||
          (record.uid !== undefined && asNote(name, registers.get(`note/${name}`))?.text === text));
      let name =
        id === undefined
          ? (present.find(isSame) ?? `import-n${String(at).padStart(6, '0')}${mark}`)
          : `import-${id.padStart(8, '0')}`;
      while (`note/${name}` in values) name += '+';
      values[`note/${name}`] = { author: author ?? record.author ?? record.source, time, text };
    }
  }

  #addLinks(values: Values, record: SourceRecord): void {
    const dangling: string[] = [];
    for (const { type, target } of record.links) {
      const found = this.#uidOfTarget(target, record);
      if (typeof found !== 'string') {
        const label = type === 'dep' ? 'dependency' : type === 'parent' ? 'parent' : `${type} link`;
        warn(
          this.#notices,
          record,
          `its ${label} ${target} ${found.problem}; it is kept in the field unresolved_links`,
        );
        dangling.push(`${type} ${target}`);
      } else if (type === 'dep') values[`dep/${found}`] = true;
      else if (type !== 'parent') values[`link/${type}/${found}`] = true;
      else if (values.parent === undefined || values.parent === found) values.parent = found;
      else values[`link/child-of/${found}`] = true;
    }
    if (dangling.length > 0) values['field/unresolved_links'] = dangling;
  }

  #uidOfTarget(target: string, from: SourceRecord): string | { problem: string } {
    const { index } = this.#transaction;
    if (from.uid && isUid(target)) return target;
    const [record, another] = this.#targets.find(target, from);
    if (record && another)
      warn(this.#notices, from, `several tasks answer to ${target}; the link goes to ${record.place}`);
    if (record) {
      const uid = this.#uids.get(record)!;
      if (this.#targets.isGuess(target, record))
        warn(this.#notices, from, `its link to ${target} is taken to mean ${record.id}`);
      if (index.rowOf(uid) !== undefined || !(record.deleted || record.outside)) return uid;
      return { problem: record.deleted ? 'is deleted in the source' : 'is outside the folder' };
    }
    // A partial export can point to what an earlier one brought.
    const earlier = index
      .withAlias(target)
      .filter((row) => [from.source, projectOf(target)].includes(index.task(row).source ?? ''));
    return earlier.length === 1 ? index.uidOf(earlier[0]!) : { problem: 'is not in the export' };
  }
}
