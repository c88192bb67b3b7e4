/** The `nexus` export: JSON Lines, with a header and then each file of the ref that is not derived from others. */
import { isUtf8 } from 'node:buffer';
import { NexusError } from '../model/errors.ts';
import { parseFormat, type Format } from '../model/format.ts';
import { parseObject } from '../model/json.ts';
import type { Side } from '../store/sides.ts';

const HINT = 'Give a file that `nexus export nexus` wrote.';

export interface ArchivedFile {
  side: Side;
  /** In latin1, as paths in a tree are. */
  path: string;
  content: Buffer;
}

export function archiveHeader(format: Format, files: number): string {
  return `${JSON.stringify({ nexus: format, files })}\n`;
}

export function archiveLine({ side, path, content }: ArchivedFile): string {
  const payload = isUtf8(content) ? { text: content.toString() } : { base64: content.toString('base64') };
  return `${JSON.stringify({ path, private: side === 'private' || undefined, ...payload })}\n`;
}

/** Whether git would accept the path, on every system. */
function isSafePath(path: string): boolean {
  return (
    path.length < 4096 &&
    path
      .split('/')
      .every(
        (name) =>
          /^[ -[\]-\u00ff]+$/.test(name) &&
          !/^(\.\.?|\.git(modules|attributes)?|git~1)[. ]*(:|$)/i.test(name),
      )
  );
}

function fileOf(line: string, number: number): ArchivedFile {
  const { path, text, base64, private: isPrivate } = parseObject(line) ?? {};
  const side = isPrivate ? 'private' : 'shared';
  if (typeof path === 'string' && isSafePath(path)) {
    if (typeof text === 'string') return { side, path, content: Buffer.from(text) };
    if (typeof base64 === 'string') return { side, path, content: Buffer.from(base64, 'base64') };
  }
  throw new NexusError(
    'invalid_import',
    `line ${number} of the export is damaged, or has an unsafe path`,
    HINT,
  );
}

export function parseArchive(text: string): { format: Format; files: ArchivedFile[] } {
  const lines = text
    .split('\n')
    .map((line, at) => ({ line, number: at + 1 }))
    .filter(({ line }) => line.trim() !== '');
  const header = parseObject(lines[0]?.line ?? '');
  if (!header?.nexus || typeof header.files !== 'number')
    throw new NexusError('invalid_import', 'the file is not a Nexus export', HINT);
  if (lines.length - 1 < header.files) {
    throw new NexusError(
      'invalid_import',
      `the export is cut short: it has ${lines.length - 1} of its ${header.files} files`,
      'Export it again.',
    );
  }
  return {
    format: parseFormat(JSON.stringify(header.nexus)),
    files: lines.slice(1).map(({ line, number }) => fileOf(line, number)),
  };
}
