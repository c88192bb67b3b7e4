import type { Repository } from '../../git/repository.ts';
import { unique } from '../../model/collections.ts';
import { dateNumber } from '../../model/dates.ts';
import { NEW_FORMAT, type Format } from '../../model/format.ts';
import { foldCase, UID_PREFIX_LENGTH } from '../../model/ids.ts';
import { foldProject, type Project } from '../../model/project.ts';
import { Registers } from '../../model/registers.ts';
import { facetsOf, wordsOf } from '../../model/search-text.ts';
import type { Task } from '../../model/task.ts';
import { PRIORITIES, STATUSES } from '../../model/vocabulary.ts';
import { IndexDamaged } from './index-file.ts';
import { IndexStorage, type HeapName } from './storage.ts';
import { DELETED, KEY_SPACE, MISSING, ROW_SPACE, type ColumnName, type Table } from './table.ts';

/** The text of a task that lists show. It is a tuple because a list parses thousands. */
export type Card = [
  uid: string,
  slug: string,
  title: string,
  tags: string[],
  assignee: string | null,
  due: string | null,
  defer: string | null,
  branch: string | null,
  conflicted: boolean,
  created: string,
  updated: string,
];

function cardOf(task: Task): Card {
  const { uid, slug, title, tags, assignee, due, defer, branch, conflicted, created, updated } = task;
  return [uid, slug, title, tags, assignee, due, defer, branch, conflicted, created, updated];
}

// The table's keys. The first two are exact. A name's is a hash (FNV-1a), so what it finds has to be checked.
const childKey = (parent: number): number => parent;
const referrerKey = (target: number): number => ROW_SPACE + target;
function nameKey(name: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return 2 * ROW_SPACE + ((hash >>> 0) % (KEY_SPACE - 2 * ROW_SPACE));
}
const uidKey = (uid: string): number => nameKey(` ${uid.slice(0, UID_PREFIX_LENGTH)}`);

function blankRow(uid: string): Record<ColumnName, number> {
  return {
    state: MISSING,
    priority: 0,
    parent: 0,
    scope: 0,
    uidHigh: parseInt(uid.slice(0, 8), 16),
    uidLow: parseInt(uid.slice(8), 16),
    created: 0,
    updated: 0,
    due: 0,
    defer: 0,
    cardsAt: 0,
    cardsLength: 0,
    tasksAt: 0,
    tasksLength: 0,
    wordsAt: 0,
    wordsLength: 0,
    facetsAt: 0,
    facetsLength: 0,
  };
}

/**
 * Every folded task at one tip. Changes stay in memory until `save`, so the same object serves
 * a transaction that must see its own writes, and a look at the past.
 */
export class TaskIndex {
  tip: string | undefined;
  format: Format;
  project: Project;
  readonly twins: Set<string>;
  readonly scopes: string[];
  readonly fields: Set<string>;
  readonly #storage: IndexStorage;

  private constructor(storage: IndexStorage) {
    const { summary } = storage;
    this.#storage = storage;
    this.tip = summary?.tip;
    this.format = summary?.format ?? NEW_FORMAT;
    this.project = summary?.project ?? foldProject(new Registers());
    this.twins = new Set(summary?.twins);
    this.scopes = summary?.scopes ?? [];
    this.fields = new Set(summary?.fields);
  }

  static open(repository: Repository): TaskIndex {
    return new TaskIndex(IndexStorage.open(repository));
  }

  static empty(repository: Repository): TaskIndex {
    return new TaskIndex(new IndexStorage(repository));
  }

  get table(): Table {
    return this.#storage.table;
  }

  /** Whether a row is a task that has not been deleted. */
  isLive(row: number): boolean {
    return this.table.column('state')[row]! < DELETED;
  }

  exists(row: number): boolean {
    return this.table.column('state')[row] !== MISSING;
  }

  uidOf(row: number): string {
    const half = (name: ColumnName): string => this.table.column(name)[row]!.toString(16).padStart(8, '0');
    return half('uidHigh') + half('uidLow');
  }

  /** The row of a task, deleted or not. */
  rowOf(uid: string): number | undefined {
    return this.withUidPrefix(uid)[0];
  }

  withUidPrefix(prefix: string): number[] {
    return this.#rowsUnder(prefix).filter((row) => this.exists(row));
  }

  /** The tasks, deleted or not, whose slug is `name` in any case. */
  withSlug(name: string): number[] {
    const rows = this.table.rowsWith(nameKey(foldCase(name)));
    const cards = this.cards(rows);
    return rows.filter((_, at) => foldCase(cards[at]![1]) === foldCase(name));
  }

  withAlias(name: string): number[] {
    const folded = foldCase(name);
    return this.table
      .rowsWith(nameKey(folded))
      .filter((row) => this.task(row).aliases.some((alias) => foldCase(alias) === folded));
  }

  children(row: number): number[] {
    return this.table.rowsWith(childKey(row));
  }

  /** The tasks that depend on a task or link to it. */
  referrers(row: number): number[] {
    return this.table.rowsWith(referrerKey(row));
  }

  cards(rows: readonly number[]): Card[] {
    return this.#records('cards', rows);
  }

  tasks(rows: readonly number[]): Task[] {
    return this.#records('tasks', rows);
  }

  task(row: number): Task {
    return this.tasks([row])[0]!;
  }

  search(heap: 'words' | 'facets', text: string): (row: number) => boolean {
    return this.#storage.heaps[heap].search(text, this.#storage.extents(heap));
  }

  /** Whether a row's searched texts are exactly these. */
  hasText(row: number, words: string, facets: string): boolean {
    const holds = (heap: HeapName, text: string): boolean =>
      this.#storage.heaps[heap].gather([row], this.#storage.extents(heap)).equals(Buffer.from(`${text}\0`));
    return holds('words', words) && holds('facets', facets);
  }

  /** Records what a uid now folds to; undefined if it has no events. */
  put(uid: string, task: Task | undefined): void {
    const row = this.#rowFor(uid);
    const oldSlug = this.isLive(row) ? this.cards([row])[0]![1] : undefined;
    if (task) this.#write(row, task);
    else this.table.set(row, blankRow(uid), [], [uidKey(uid)]);

    const newSlug = task && !task.deleted ? task.slug : undefined;
    if (oldSlug === newSlug) return;
    if (oldSlug !== undefined) this.#countNamesakes(oldSlug);
    if (newSlug !== undefined) this.#countNamesakes(newSlug);
  }

  /** Writes the index as that of `tip`. Call it under the writers' lock, and only `close` afterwards. */
  save(tip: string): void {
    const { format, project, scopes } = this;
    this.#storage.save({ tip, format, project, scopes, twins: [...this.twins], fields: [...this.fields] });
  }

  close(): void {
    this.#storage.close();
  }

  #records<Item>(heap: HeapName, rows: readonly number[]): Item[] {
    if (rows.length === 0) return [];
    const joined = this.#storage.heaps[heap].gather(rows, this.#storage.extents(heap));
    try {
      // Each record ends in a comma, so any run of them parses in one call.
      const records: Item[] = JSON.parse(`[${joined.toString('utf8', 0, joined.length - 1)}]`);
      if (records.length === rows.length) return records;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    throw new IndexDamaged();
  }

  #rowsUnder(uidPrefix: string): number[] {
    return this.table.rowsWith(uidKey(uidPrefix)).filter((row) => this.uidOf(row).startsWith(uidPrefix));
  }

  #rowFor(uid: string): number {
    const [known] = this.#rowsUnder(uid);
    if (known !== undefined) return known;
    this.table.set(this.table.size, blankRow(uid), [], [uidKey(uid)]);
    return this.table.size - 1;
  }

  #countNamesakes(slug: string): void {
    const mayBeShared = this.table.rowsWith(nameKey(foldCase(slug))).length > 1;
    if (mayBeShared && this.withSlug(slug).filter((row) => this.isLive(row)).length > 1)
      this.twins.add(foldCase(slug));
    else this.twins.delete(foldCase(slug));
  }

  #write(row: number, task: Task): void {
    const parent = task.parent === null ? undefined : this.#rowFor(task.parent);
    const deps = task.deps.map((uid) => this.#rowFor(uid));
    const keys = [uidKey(task.uid), ...[task.slug, ...task.aliases].map((name) => nameKey(foldCase(name)))];
    if (!task.deleted) {
      if (parent !== undefined) keys.push(childKey(parent));
      for (const target of [...deps, ...task.links.map((link) => this.#rowFor(link.uid))])
        keys.push(referrerKey(target));
    }
    if (task.scope !== null && !this.scopes.includes(task.scope)) this.scopes.push(task.scope);
    for (const name in task.fields) this.fields.add(foldCase(name));

    const values = blankRow(task.uid);
    values.state = task.deleted ? DELETED : STATUSES.indexOf(task.status);
    values.priority = PRIORITIES.indexOf(task.priority);
    values.parent = (parent ?? -1) + 1;
    values.scope = task.scope === null ? 0 : this.scopes.indexOf(task.scope) + 1;
    for (const key of ['created', 'updated', 'due', 'defer'] as const)
      values[key] = task[key] === null ? 0 : dateNumber(task[key]);

    const store = (name: HeapName, at: ColumnName, length: ColumnName, record: string): void => {
      const heap = this.#storage.heaps[name];
      if (this.exists(row)) heap.discard(this.table.column(at)[row]!, this.table.column(length)[row]!);
      values[at] = heap.size;
      values[length] = heap.append(record);
    };
    store('cards', 'cardsAt', 'cardsLength', `${JSON.stringify(cardOf(task))},`);
    store('tasks', 'tasksAt', 'tasksLength', `${JSON.stringify(task)},`);
    store('words', 'wordsAt', 'wordsLength', `${wordsOf(task)}\0`);
    store('facets', 'facetsAt', 'facetsLength', `${facetsOf(task)}\0`);
    this.table.set(row, values, deps, unique(keys));
  }
}
