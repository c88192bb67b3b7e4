import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { FileChange } from './commit-files.ts';
import type { NewCommit } from './commit.ts';
import { gitFailed, startGit, type Place } from './process.ts';
import { FILE_MODE } from './tree.ts';

/** fast-import wants a branch to commit on. It is reset before the end, so it never reaches the disk. */
const SCRATCH_REF = 'refs/nexus-scratch/import';
const CHUNK_LENGTH = 32 * 1024;
const ARGS = [
  '-c',
  'pack.compression=1',
  '-c',
  'fastimport.unpackLimit=0',
  '-c',
  'core.ignoreCase=false',
  'fast-import',
  '--quiet',
  '--done',
  '--depth=0',
];
/** zlib's state is allocated and freed for each object, and glibc would hand that memory back to the kernel each time. */
const KEEP_MEMORY = { MALLOC_TRIM_THRESHOLD_: '67108864', MALLOC_TOP_PAD_: '16777216' };

function quote(path: string): string {
  return `"${path.replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}

function commandFor({ path, to }: FileChange): string {
  if (to === undefined) return `D ${quote(path)}\n`;
  if (typeof to !== 'string' && !Buffer.isBuffer(to)) return `M ${to.mode} ${to.oid} ${quote(path)}\n`;
  return `M ${FILE_MODE} inline ${quote(path)}\ndata ${Buffer.byteLength(to)}\n${typeof to === 'string' ? to : ''}`;
}

function* streamOf({ parents, message, changes }: NewCommit, who: string): Generator<Buffer | string> {
  yield `commit ${SCRATCH_REF}\nmark :1\nauthor ${who}\ncommitter ${who}\ndata ${Buffer.byteLength(message)}\n${message}\n`;
  for (const [at, parent] of parents.entries()) yield `${at === 0 ? 'from' : 'merge'} ${parent}\n`;
  let text = '';
  for (const change of changes) {
    text += commandFor(change);
    if (text.length < CHUNK_LENGTH && !Buffer.isBuffer(change.to)) continue;
    yield text;
    text = '';
    if (Buffer.isBuffer(change.to)) yield change.to;
  }
  yield `${text}\nget-mark :1\nreset ${SCRATCH_REF}\n\ndone\n`;
}

/** Writes a commit and its files as one pack, and returns the commit's id. */
export async function importCommit(place: Place, commit: NewCommit, who: string): Promise<string> {
  const { child, exited } = startGit(place, ARGS, KEEP_MEMORY);
  let printed = '';
  child.stdout.on('data', (chunk: Buffer) => (printed += chunk.toString()));
  const [sent] = await Promise.allSettled([pipeline(Readable.from(streamOf(commit, who)), child.stdin)]);
  if (sent.status === 'fulfilled') commit.meanwhile?.();
  const { ok, stderr } = await exited;
  if (ok) return printed.trim();
  throw sent.status === 'rejected' && /ends early/.test(stderr) ? sent.reason : gitFailed(ARGS, stderr);
}
