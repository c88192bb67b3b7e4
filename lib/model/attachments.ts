import { compareText } from './collections.ts';
import { isTime } from './event.ts';
import { isObjectId } from './ids.ts';
import { asCount, asText, isObject, type Json } from './json.ts';
import type { Registers } from './registers.ts';

export type Attachment = {
  path: string;
  size: number;
  /** The name of its content among the task's files. */
  oid: string;
  author: string;
  time: string;
};

/** Every clone fetches every attachment, and keeps it for good, so the defaults are small. */
export const ATTACHMENT_LIMITS = {
  // GitHub refuses a file over 100 MiB, and with it every later push of the tasks.
  'max-file-mb': { usual: 10, most: 100 },
  'max-total-mb': { usual: 50, most: 500 },
  'max-files': { usual: 2000, most: 20_000 },
  'max-depth': { usual: 16, most: 64 },
} as const;
export type AttachmentLimits = Record<keyof typeof ATTACHMENT_LIMITS, number>;

const LONGEST_NAME = 255;
const LONGEST_PATH = 1024;

export function foldAttachmentLimits(registers: Registers): AttachmentLimits {
  const limit = (name: keyof AttachmentLimits): number => {
    const { usual, most } = ATTACHMENT_LIMITS[name];
    return Math.min(most, asCount(Number(registers.get(`attachments/${name}`))) || usual);
  };
  return {
    'max-file-mb': limit('max-file-mb'),
    'max-total-mb': limit('max-total-mb'),
    'max-files': limit('max-files'),
    'max-depth': limit('max-depth'),
  };
}

/** Why a path cannot name an attachment, if it cannot. */
export function faultOfPath(path: string): string | undefined {
  const names = path.split('/');
  const bytes = (text: string): number => new TextEncoder().encode(text).length;
  if (path === '') return 'is empty';
  if (/^(\/|[a-z]:\/)/i.test(path)) return 'is absolute';
  // oxlint-disable-next-line no-control-regex
  if (/[\0-\x1f\x7f-\x9f]/.test(path)) return 'holds a control character';
  if (/[\\?]/.test(path)) return "holds '\\' or '?'";
  if (names.some((name) => name === '' || name === '.' || name === '..'))
    return "has a part that is empty, '.' or '..'";
  // Written to a disk, such a folder could hand git a program to run.
  if (names.some((name) => /^(\.git|git~1)[. ]*(:|$)/i.test(name))) return "has a part named '.git'";
  if (names.some((name) => bytes(name) > LONGEST_NAME))
    return `has a name of more than ${LONGEST_NAME} bytes`;
  return bytes(path) > LONGEST_PATH ? `is longer than ${LONGEST_PATH} bytes` : undefined;
}

/** The path of a file that lost its own to another, which a clone added at the same time. */
export function displacedPath(path: string, oid: string): string {
  return path.replace(/(\.[^./]+)?$/, `~${oid.slice(0, 7)}$1`);
}

function asAttachment(path: string, value: Json | undefined): Attachment[] {
  const { oid, size, author, time } = isObject(value) ? value : {};
  return isObjectId(oid) && isTime(time)
    ? [{ path, size: asCount(size) ?? 0, oid, author: asText(author) ?? '', time }]
    : [];
}

/** In order of path. One whose path is unsafe counts as absent. */
export function foldAttachments(registers: Registers): Attachment[] {
  const byPath = new Map<string, Attachment>();
  for (const [path, value] of registers
    .records('attachment')
    .filter(([name]) => faultOfPath(name) === undefined)) {
    const [winner] = asAttachment(path, value);
    if (winner) byPath.set(path, winner);
    for (const rival of registers
      .heads(`attachment/${path}`)
      .flatMap(({ event }) => asAttachment(path, event.set![`attachment/${path}`]))) {
      const other = displacedPath(path, rival.oid);
      if (rival.oid !== winner?.oid && registers.heads(`attachment/${other}`).length === 0)
        byPath.set(other, { ...rival, path: other });
    }
  }
  return [...byPath.values()].toSorted((a, b) => compareText(a.path, b.path));
}
