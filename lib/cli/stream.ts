import { fstatSync, writeSync } from 'node:fs';
import { statIfPresent } from '../git/files.ts';
import { systemCode } from '../model/errors.ts';

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;

/** Loading node:tty loads the network stack, so it is asked only about a device that is not the null one. */
export function isTerminal(descriptor: number): boolean {
  try {
    const device = fstatSync(descriptor);
    if (!device.isCharacterDevice() || device.rdev === statIfPresent('/dev/null')?.rdev) return false;
    return process.getBuiltinModule('node:tty').isatty(descriptor);
  } catch {
    return false;
  }
}

/** Waits a moment for a descriptor that whoever shares it has made non-blocking. */
function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
}

/** Writes all of a text before it returns. It avoids `process.stdout`, which for a pipe loads the network stack. */
export function writeAll(descriptor: typeof STDOUT | typeof STDERR, text: string | Buffer): void {
  // Only the stream writes Unicode to a Windows console.
  if (isTerminal(descriptor))
    return void (descriptor === STDOUT ? process.stdout : process.stderr).write(text);
  const bytes = typeof text === 'string' ? Buffer.from(text) : text;
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // The reader has seen enough, as `head` does.
      if (systemCode(error) === 'EPIPE' || systemCode(error) === 'EOF') return;
      if (systemCode(error) !== 'EAGAIN') throw error;
      pause();
    }
  }
}
