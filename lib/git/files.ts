import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { systemCode } from '../model/errors.ts';

/** What is at a path, or undefined if nothing is. */
export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (systemCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** A file's content, or undefined if there is no such file, or it vanished just now. */
export function bytesIfPresent(path: string): Buffer | undefined {
  try {
    return statIfPresent(path)?.isFile() ? readFileSync(path) : undefined;
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): string | undefined {
  return bytesIfPresent(path)?.toString();
}

/** Runs work that can be done without, and that a read-only or full disk may refuse. */
export function ifWritable(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
  }
}

export function removeIfPresent(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (systemCode(error) !== 'ENOENT') throw error;
  }
}

/** Makes a folder with exactly `mode`, whatever the umask, as git does under `core.sharedRepository`. */
export function ensureFolder(path: string, mode: number): void {
  if (!existsSync(path) && mkdirSync(path, { recursive: true })) chmodSync(path, mode);
}

/** A name that no other process or call picks. */
export function uniqueName(): string {
  return `${process.pid.toString(36)}-${Math.random().toString(36).slice(2, 10)}`;
}

/** Replaces a file so that readers see all of the old content or all of the new. */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  options: { mode?: number; flush?: boolean } = {},
): void {
  const temporary = `${path}.${uniqueName()}.tmp`;
  try {
    writeFileSync(temporary, content, options);
    if (options.mode !== undefined) chmodSync(temporary, options.mode);
    renameSync(temporary, path);
  } catch (error) {
    removeIfPresent(temporary);
    throw error;
  }
}
