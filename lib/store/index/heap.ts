import { HEADER_BYTES, type IndexFile } from './index-file.ts';

const SEARCH_BLOCK = 128 * 1024;
/** One more read costs about as much as reading this many more bytes. */
const BYTES_PER_READ = 8 * 1024;

/** Where each row's record lies in a heap. */
export interface Extents {
  at: ArrayLike<number>;
  length: ArrayLike<number>;
}

/** Bytes that are frequent in text, most frequent first. Those that lead a UTF-8 sequence are as frequent as any. */
const FREQUENT = Buffer.from(' \netaoinsrhldcumpfgywbvk');
const rarityOf = (byte: number): number =>
  byte >= 0xc0 ? 0 : FREQUENT.includes(byte) ? FREQUENT.indexOf(byte) : FREQUENT.length;

/** `indexOf` stops at every byte that equals the needle's first, so this looks for the needle from its rarest byte on. */
function finderFor(needle: Buffer): (bytes: Buffer, from: number) => number {
  const starts = [...needle.subarray(0, Math.max(1, needle.length - 2))].map(rarityOf);
  const skip = starts.indexOf(Math.max(...starts));
  const rest = needle.subarray(skip);
  return (bytes, from) => {
    for (let hit = bytes.indexOf(rest, from + skip); hit >= 0; hit = bytes.indexOf(rest, hit + 1)) {
      let matched = 0;
      while (matched < skip && bytes[hit - skip + matched] === needle[matched]) matched++;
      if (matched === skip) return hit - skip;
    }
    return -1;
  };
}

/** Text records, one after another. New ones go on the end, and stay in memory until they are saved. */
export class Heap {
  readonly #file: IndexFile | undefined;
  readonly #stored: number;
  #tail = Buffer.alloc(0);
  #tailLength = 0;

  constructor(file?: IndexFile) {
    this.#file = file;
    this.#stored = file?.size ?? HEADER_BYTES;
  }

  get size(): number {
    return this.#stored + this.#tailLength;
  }

  /** Adds a record and returns its length. It starts at what `size` was. */
  append(text: string): number {
    const most = this.#tailLength + text.length * 3;
    if (most > this.#tail.length) {
      const grown = Buffer.allocUnsafe(most * 4);
      this.#tail.copy(grown, 0, 0, this.#tailLength);
      this.#tail = grown;
    }
    const length = this.#tail.write(text, this.#tailLength);
    this.#tailLength += length;
    return length;
  }

  /** The records of `rows`, joined in that order, after `room` bytes that are the caller's. */
  gather(rows: ArrayLike<number>, extents: Extents, room = 0): Buffer {
    // Neighbours in the heap are copied as one run: start, end, start, end…
    const runs: number[] = [];
    let [total, first, last] = [room, Infinity, 0];
    for (let next = 0; next < rows.length; next++) {
      const at = extents.at[rows[next]!]!;
      const end = at + extents.length[rows[next]!]!;
      if (at === end) continue;
      if (runs[runs.length - 1] === at) runs[runs.length - 1] = end;
      else runs.push(at, end);
      total += end - at;
      if (at < first) first = at;
      if (end > last) last = end;
    }

    const storedSpan = Math.min(last, this.#stored) - first;
    const readWhole = runs.length > 2 && storedSpan > 0 && (runs.length / 2) * BYTES_PER_READ > last - first;
    const joined = Buffer.allocUnsafe(readWhole ? total + last - first : total);
    if (readWhole) this.#read(joined, total, first, last);
    for (let run = 0, filled = room; run < runs.length; run += 2) {
      const start = runs[run]!;
      const end = runs[run + 1]!;
      if (readWhole) joined.copyWithin(filled, total + start - first, total + end - first);
      else this.#read(joined, filled, start, end);
      filled += end - start;
    }
    return joined.subarray(0, total);
  }

  /**
   * Makes a test of whether a row's record, which must end in a NUL, holds `text`.
   * It searches a block of the heap when first asked about a row in it, so a query that stops early reads little.
   */
  search(text: string, extents: Extents): (row: number) => boolean {
    const needle = Buffer.from(text);
    if (needle.length === 0) return () => true;
    if (needle.includes(0)) return () => false;
    const find = finderFor(needle);
    const buffer = Buffer.allocUnsafe(SEARCH_BLOCK + needle.length);
    const hitsByBlock = new Map<number, number[]>();

    const hitsIn = (block: number): number[] => {
      const start = block * SEARCH_BLOCK;
      const bytes = buffer.subarray(0, Math.min(buffer.length - 1, this.size - start));
      this.#read(bytes, 0, start, start + bytes.length);
      const hits: number[] = [];
      for (let hit = find(bytes, 0); hit >= 0;) {
        hits.push(start + hit);
        const recordEnd = bytes.indexOf(0, hit);
        hit = recordEnd < 0 ? -1 : find(bytes, recordEnd);
      }
      hitsByBlock.set(block, hits);
      return hits;
    };

    return (row) => {
      const at = extents.at[row]!;
      const end = at + extents.length[row]!;
      for (let block = Math.floor(at / SEARCH_BLOCK); block * SEARCH_BLOCK < end; block++) {
        const hits = hitsByBlock.get(block) ?? hitsIn(block);
        for (let next = 0; next < hits.length && hits[next]! < end; next++)
          if (hits[next]! >= at) return true;
      }
      return false;
    };
  }

  /** Appends the new records to the file. Returns false if they could not land where their extents say. */
  save(): boolean {
    return this.#tailLength === 0 || this.#file!.append(this.#tail.subarray(0, this.#tailLength));
  }

  #read(target: Buffer, targetAt: number, start: number, end: number): void {
    const split = Math.min(Math.max(start, this.#stored), end);
    if (this.#file) this.#file.read(target, targetAt, start, split - start);
    else target.fill(0, targetAt, targetAt + split - start);
    if (end > split)
      this.#tail.copy(target, targetAt + split - start, split - this.#stored, end - this.#stored);
  }
}
