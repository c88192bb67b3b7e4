import { closeSync, fchmodSync, fstatSync, fsyncSync, openSync, readSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';

/** The index holds something that it never wrote. It is thrown away and built again. */
export class IndexDamaged extends Error {
  override readonly message = 'the index is damaged';
}

/** Parses JSON that came from the index. */
export function parseIndexed(json: string): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(json);
  } catch {
    throw new IndexDamaged();
  }
}

/** Every file starts with its own name, which shows when something else has overwritten it. */
export const HEADER_BYTES = 48;

function headerFor(path: string): Buffer {
  return Buffer.from(basename(path).padEnd(HEADER_BYTES));
}

/** An open file of the index. It stays readable when another process replaces the index and deletes it. */
export class IndexFile {
  readonly path: string;
  readonly size: number;
  readonly #descriptor: number;

  constructor(path: string, leastSize: number) {
    this.path = path;
    this.#descriptor = openSync(path, 'r');
    this.size = fstatSync(this.#descriptor).size;
    const header = Buffer.allocUnsafe(HEADER_BYTES);
    if (this.size >= leastSize) this.read(header, 0, 0, HEADER_BYTES);
    if (this.size < leastSize || !header.equals(headerFor(path))) {
      this.close();
      throw new IndexDamaged();
    }
  }

  static create(path: string, mode: number, parts: Iterable<Uint8Array>): void {
    const descriptor = openSync(path, 'wx');
    try {
      fchmodSync(descriptor, mode);
      writeFileSync(descriptor, headerFor(path));
      for (const part of parts) writeFileSync(descriptor, part);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  read(target: Uint8Array, targetAt: number, at: number, length: number): void {
    if (length > 0 && readSync(this.#descriptor, target, targetAt, length, at) < length)
      throw new IndexDamaged();
  }

  /** Adds to the end. Returns false if the bytes did not land at `size`, because another process got there first. */
  append(bytes: Uint8Array): boolean {
    writeFileSync(this.path, bytes, { flag: 'a' });
    return fstatSync(this.#descriptor).size === this.size + bytes.length;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
