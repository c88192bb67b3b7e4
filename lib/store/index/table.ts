/**
 * The numbers of every task, a column at a time, so that a command reads only the columns that it uses.
 * A task keeps its row for good. Rows changed since the file was written are *patches*, which lie over it.
 */
import { addTo } from '../../model/collections.ts';
import { STATUSES } from '../../model/vocabulary.ts';
import { HEADER_BYTES, type IndexFile } from './index-file.ts';

/** A row's state is its status's place in `STATUSES`, or one of these. */
export const FIRST_CLOSED = STATUSES.indexOf('done');
export const DELETED = STATUSES.length;
/** The row of a uid that a task points to, but that has no events. */
export const MISSING = DELETED + 1;

const COLUMNS = {
  state: Uint8Array,
  priority: Uint8Array,
  /** One more than the parent's row, and than the scope's place among the scopes. 0 is none. */
  parent: Uint32Array,
  scope: Uint32Array,
  uidHigh: Uint32Array,
  uidLow: Uint32Array,
  created: Float64Array,
  updated: Float64Array,
  due: Float64Array,
  /** When it is ready again: the end of its deferral or, for a task in progress, of its claim. */
  wakes: Float64Array,
  defer: Float64Array,
  private: Uint8Array,
  depCount: Uint32Array,
  slugsAt: Uint32Array,
  slugsLength: Uint32Array,
  cardsAt: Uint32Array,
  cardsLength: Uint32Array,
  tasksAt: Uint32Array,
  tasksLength: Uint32Array,
  wordsAt: Uint32Array,
  wordsLength: Uint32Array,
  facetsAt: Uint32Array,
  facetsLength: Uint32Array,
};
const SECTIONS = {
  ...COLUMNS,
  /** The rows, in the default order. */
  order: Uint32Array,
  /** Where each row's dependencies start in `deps`. */
  depsStart: Uint32Array,
  /** Whether the row is the parent of any. */
  isParent: Uint8Array,
  deps: Uint32Array,
  /** `key * ROW_SPACE + row`, sorted, for each key under which a row can be looked up. */
  keys: Float64Array,
};

export type ColumnName = keyof typeof COLUMNS;
type SectionName = keyof typeof SECTIONS;
export type Column = Uint8Array | Uint32Array | Float64Array;

const namesOf = <Name extends string>(record: Record<Name, unknown>): Name[] =>
  Object.keys(record).filter((key): key is Name => key in record);
const COLUMN_NAMES = namesOf(COLUMNS);
const PARENT = COLUMN_NAMES.indexOf('parent');
const SECTION_NAMES = namesOf(SECTIONS);

export const ROW_SPACE = 2 ** 23;
export const KEY_SPACE = 2 ** 30;
export const NO_ROWS: readonly number[] = [];

export interface Shape {
  rows: number;
  deps: number;
  keys: number;
}

export type Patch = [row: number, values: number[], deps: number[], keys: number[]];

function countOf(name: SectionName, shape: Shape): number {
  return name === 'deps' || name === 'keys' ? shape[name] : shape.rows;
}

/** Where a section starts in the file or, without a name, where the file ends. */
export function offsetOf(shape: Shape, name?: SectionName): number {
  let offset = HEADER_BYTES;
  for (const earlier of SECTION_NAMES) {
    if (earlier === name) break;
    offset += countOf(earlier, shape) * SECTIONS[earlier].BYTES_PER_ELEMENT;
  }
  return offset;
}

function bytesOf(column: Column): Uint8Array {
  return new Uint8Array(column.buffer, column.byteOffset, column.byteLength);
}

export class Table {
  readonly patches = new Map<number, Patch>();
  #size: number;
  readonly #file: IndexFile | undefined;
  readonly #shape: Shape;
  readonly #loaded: Partial<Record<SectionName, Column>> = {};
  #edges: { starts: Column; counts: Column; all: Column } | undefined;
  readonly #patchedRowsByKey = new Map<number, number[]>();

  constructor(file?: IndexFile, shape: Shape = { rows: 0, deps: 0, keys: 0 }, patches: Patch[] = []) {
    this.#file = file;
    this.#shape = shape;
    this.#size = shape.rows;
    for (const patch of patches) this.#apply(patch);
  }

  get size(): number {
    return this.#size;
  }

  /** A column with the patches applied. It may be longer than the table, and is good until the next `set`. */
  column(name: ColumnName): Column {
    if (this.#loaded[name]) return this.#loaded[name];
    const column = this.#section(name, this.#capacity);
    const place = COLUMN_NAMES.indexOf(name);
    this.patches.forEach((patch, row) => (column[row] = patch[1][place]!));
    return column;
  }

  deps(row: number): readonly number[] {
    const patch = this.patches.get(row);
    if (patch) return patch[2];
    const { starts, counts, all } = (this.#edges ??= {
      starts: this.#section('depsStart'),
      counts: this.column('depCount'),
      all: this.#section('deps'),
    });
    const deps: number[] = [];
    for (let at = 0; at < counts[row]!; at++) deps.push(all[starts[row]! + at]!);
    return deps;
  }

  /** Set for each row that may have children. It rules most out at far less cost than a look-up. Good until the next `set`. */
  get parentFlags(): Column {
    if (this.#loaded.isParent) return this.#loaded.isParent;
    const flags = this.#section('isParent', this.#capacity);
    for (const [, values] of this.patches.values()) if (values[PARENT]) flags[values[PARENT] - 1] = 1;
    return flags;
  }

  /** The rows that have a key, which is a whole number below `KEY_SPACE`. */
  rowsWith(key: number): number[] {
    const keys = this.#section('keys');
    const first = key * ROW_SPACE;
    let low = 0;
    for (let high = keys.length; low < high;) {
      const middle = (low + high) >> 1;
      if (keys[middle]! < first) low = middle + 1;
      else high = middle;
    }
    const patched = this.#patchedRowsByKey.get(key);
    const rows = patched ? [...patched] : [];
    for (; low < keys.length && keys[low]! < first + ROW_SPACE; low++) {
      if (!this.patches.has(keys[low]! - first)) rows.push(keys[low]! - first);
    }
    return rows;
  }

  set(row: number, values: Record<ColumnName, number>, deps: number[], keys: number[]): void {
    this.#apply([row, COLUMN_NAMES.map((name) => values[name]), deps, keys]);
    for (const name of COLUMN_NAMES) {
      const column = this.#loaded[name];
      if (column && row < column.length) column[row] = values[name];
      else if (column) this.#loaded[name] = undefined;
    }
    const flags = this.#loaded.isParent;
    if (flags && values.parent > flags.length) this.#loaded.isParent = undefined;
    else if (flags && values.parent > 0) flags[values.parent - 1] = 1;
  }

  /** Changes one number of a patched row. */
  amend(row: number, name: ColumnName, value: number): void {
    this.patches.get(row)![1][COLUMN_NAMES.indexOf(name)] = value;
    const column = this.#loaded[name];
    if (column) column[row] = value;
  }

  /** The default order: open before closed before gone, then by priority, creation and uid. */
  comparison(): (a: number, b: number) => number {
    const [state, priority, created] = [
      this.column('state'),
      this.column('priority'),
      this.column('created'),
    ];
    const group = (row: number): number => (state[row]! < FIRST_CLOSED ? 0 : state[row]! < DELETED ? 1 : 2);
    const by = (name: ColumnName, a: number, b: number): number =>
      this.column(name)[a]! - this.column(name)[b]!;
    return (a, b) =>
      group(a) - group(b) ||
      priority[a]! - priority[b]! ||
      created[a]! - created[b]! ||
      by('uidHigh', a, b) ||
      by('uidLow', a, b);
  }

  /** Visits the rows in the default order, for as long as `visit` returns true. */
  scan(visit: (row: number) => boolean): void {
    const order = this.#section('order');
    const isPatched = new Uint8Array(this.#size);
    const patched = [...this.patches.keys()];
    for (const row of patched) isPatched[row] = 1;
    const compare = patched.length > 0 ? this.comparison() : () => 0;
    patched.sort(compare);

    let next = 0;
    for (let at = 0; at < order.length; at++) {
      const row = order[at]!;
      if (isPatched[row]) continue;
      while (next < patched.length && compare(patched[next]!, row) < 0) if (!visit(patched[next++]!)) return;
      if (!visit(row)) return;
    }
    while (next < patched.length) if (!visit(patched[next++]!)) return;
  }

  orderedRows(): number[] {
    const rows: number[] = [];
    this.scan((row) => rows.push(row) > 0);
    return rows;
  }

  /** The content of a file with the patches folded in. */
  serialize(order: readonly number[]): { shape: Shape; parts: Uint8Array[] } {
    const deps: number[] = [];
    const depsStart = new Uint32Array(this.#size).map((_, row) => {
      const start = deps.length;
      for (const dep of this.deps(row)) deps.push(dep);
      return start;
    });
    const isParent = new Uint8Array(this.#size);
    for (const parent of this.column('parent')) if (parent > 0) isParent[parent - 1] = 1;
    const kept = this.#section('keys').filter((entry) => !this.patches.has(entry % ROW_SPACE));
    const added = [...this.patches.values()].flatMap(([row, , , keys]) =>
      keys.map((key) => key * ROW_SPACE + row),
    );
    const keys = new Float64Array(kept.length + added.length);
    keys.set(kept);
    keys.set(added, kept.length);

    const columns = COLUMN_NAMES.map((name) => this.column(name).subarray(0, this.#size));
    return {
      shape: { rows: this.#size, deps: deps.length, keys: keys.length },
      parts: [
        ...columns,
        Uint32Array.from(order),
        depsStart,
        isParent,
        Uint32Array.from(deps),
        keys.toSorted(),
      ].map(bytesOf),
    };
  }

  /** The spare room lets a long run of new rows reload a column only a few times. */
  get #capacity(): number {
    return this.#size + this.patches.size + 16;
  }

  #apply(patch: Patch): void {
    const row = patch[0];
    const known = this.patches.get(row)?.[3] ?? NO_ROWS;
    for (const key of known) {
      if (!patch[3].includes(key))
        this.#patchedRowsByKey.set(
          key,
          this.#patchedRowsByKey.get(key)!.filter((other) => other !== row),
        );
    }
    for (const key of patch[3]) if (!known.includes(key)) addTo(this.#patchedRowsByKey, key, row);
    this.patches.set(row, patch);
    if (row >= this.#size) this.#size = row + 1;
  }

  #section(name: SectionName, capacity?: number): Column {
    if (this.#loaded[name]) return this.#loaded[name];
    const count = countOf(name, this.#shape);
    const section = new SECTIONS[name](capacity ?? count);
    this.#file?.read(bytesOf(section), 0, offsetOf(this.#shape, name), count * section.BYTES_PER_ELEMENT);
    return (this.#loaded[name] = section);
  }
}
