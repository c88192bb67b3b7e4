/**
 * The numbers of every task, a column at a time, so that a command reads only the columns that it uses.
 * A task keeps its row for good. Rows changed since the file was written are *patches*, which lie over it.
 */
import { addTo } from '../../model/collections.ts';
import {
  bytesOf,
  COLUMN_NAMES,
  countOf,
  DELETED,
  FIRST_CLOSED,
  NO_ROWS,
  offsetOf,
  ROW_SPACE,
  SECTIONS,
  type Column,
  type ColumnName,
  type Patch,
  type SectionName,
  type Shape,
} from './columns.ts';
import type { IndexFile } from './index-file.ts';

/** Merges two sorted lists of keys, leaving out the stored keys of patched rows. */
function mergeKeys(stored: Column, isPatched: Uint8Array, added: Float64Array): Float64Array {
  const merged = new Float64Array(stored.length + added.length);
  let [length, next] = [0, 0];
  for (let at = 0; at < stored.length; at++) {
    const entry = stored[at]!;
    while (next < added.length && added[next]! < entry) merged[length++] = added[next++]!;
    if (!isPatched[entry & (ROW_SPACE - 1)]) merged[length++] = entry;
  }
  merged.set(added.subarray(next), length);
  return merged.subarray(0, length + added.length - next);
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
    const parents = this.column('parent');
    for (const row of this.patches.keys()) if (parents[row]) flags[parents[row] - 1] = 1;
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
    const isPatched = this.#patchedFlags();
    const patched = [...this.patches.keys()];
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
    const [counts, parents, storedStarts, storedDeps] = [
      this.column('depCount'),
      this.column('parent'),
      this.#section('depsStart'),
      this.#section('deps'),
    ];
    const isPatched = this.#patchedFlags();
    const deps: number[] = [];
    const depsStart = new Uint32Array(this.#size);
    const isParent = new Uint8Array(this.#size);
    for (let row = 0; row < this.#size; row++) {
      depsStart[row] = deps.length;
      for (let at = 0; at < counts[row]!; at++)
        deps.push(isPatched[row] ? this.patches.get(row)![2][at]! : storedDeps[storedStarts[row]! + at]!);
      if (parents[row]) isParent[parents[row]! - 1] = 1;
    }
    const added = [...this.patches.values()].flatMap(([row, , , keys]) =>
      keys.map((key) => key * ROW_SPACE + row),
    );
    const keys = mergeKeys(this.#section('keys'), isPatched, Float64Array.from(added).toSorted());

    const columns = COLUMN_NAMES.map((name) => this.column(name).subarray(0, this.#size));
    return {
      shape: { rows: this.#size, deps: deps.length, keys: keys.length },
      parts: [...columns, Uint32Array.from(order), depsStart, isParent, Uint32Array.from(deps), keys].map(
        bytesOf,
      ),
    };
  }

  /** The spare room lets a long run of new rows reload a column only a few times. */
  get #capacity(): number {
    return this.#size + this.patches.size + 16;
  }

  #patchedFlags(): Uint8Array {
    const flags = new Uint8Array(this.#size);
    for (const row of this.patches.keys()) flags[row] = 1;
    return flags;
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
