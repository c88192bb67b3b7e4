/** The layout of the table's file. */
import { STATUSES } from '../../model/vocabulary.ts';
import { HEADER_BYTES } from './index-file.ts';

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
  hasLocalReview: Uint8Array,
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
export const SECTIONS = {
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
export type SectionName = keyof typeof SECTIONS;
export type Column = Uint8Array | Uint32Array | Float64Array;

const namesOf = <Name extends string>(record: Record<Name, unknown>): Name[] =>
  Object.keys(record).filter((key): key is Name => key in record);
export const COLUMN_NAMES = namesOf(COLUMNS);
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

export function countOf(name: SectionName, shape: Shape): number {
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

export function bytesOf(column: Column): Uint8Array {
  return new Uint8Array(column.buffer, column.byteOffset, column.byteLength);
}
