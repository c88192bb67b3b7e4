import { noValues, type Values } from '../../model/event.ts';
import { isUid } from '../../model/ids.ts';
import type { TaskIndex } from '../../store/index/task-index.ts';
import { LinkTargets } from './link-targets.ts';
import { warn, type Notices, type Source, type SourceRecord } from './source.ts';

/** Turns records into the values of their tasks' registers, with links resolved to uids. */
export class RecordValues {
  readonly #index: TaskIndex;
  readonly #uids: Map<SourceRecord, string>;
  readonly #targets: LinkTargets;
  readonly #notices: Notices;

  constructor(index: TaskIndex, source: Source, uids: Map<SourceRecord, string>, notices: Notices) {
    this.#index = index;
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
    for (const tag of record.tags) values[`tag/${tag}`] = true;
    for (const alias of record.uid ? record.aliases : [record.id, ...record.aliases])
      values[`alias/${alias}`] = true;
    for (const [name, value] of record.fields) values[`field/${name}`] = value;
    this.#addNotes(values, record, created);
    this.#addLinks(values, record);
    return values;
  }

  #addNotes(values: Values, record: SourceRecord, created: string): void {
    const row = record.uid === undefined ? undefined : this.#index.rowOf(record.uid);
    // Our own export, read back into the store that it came from, has its notes there under other names.
    const present = row === undefined ? [] : this.#index.task(row).notes;
    for (const [at, { id, author, time = created, text }] of record.notes.entries()) {
      let name =
        present.find((note) => note.time === time && note.text === text)?.id ??
        `import-${(id ?? `n${String(at).padStart(6, '0')}`).padStart(8, '0')}`;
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
    const index = this.#index;
    if (from.uid && isUid(target)) return target;
    const [record, another] = this.#targets.find(target, from);
    if (record && another)
      warn(this.#notices, from, `several tasks answer to ${target}; the link goes to ${record.place}`);
    if (record) {
      const uid = this.#uids.get(record)!;
      return record.deleted && index.rowOf(uid) === undefined ? { problem: 'is deleted in the source' } : uid;
    }
    // A partial export can point to what an earlier one brought.
    const earlier = index.withAlias(target).filter((row) => index.task(row).source === from.source);
    return earlier.length === 1 ? index.uidOf(earlier[0]!) : { problem: 'is not in the export' };
  }
}
