import { compareText } from './collections.ts';
import { isTime } from './event.ts';
import { isObjectId } from './ids.ts';
import { asCount, asText } from './json.ts';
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

/** In order of path. One whose path is unsafe counts as absent. */
export function foldAttachments(registers: Registers): Attachment[] {
  const attachments = registers
    .records('attachment')
    .flatMap(([path, { oid, size, author, time }]): Attachment[] =>
      isObjectId(oid) && isTime(time) && faultOfPath(path) === undefined
        ? [{ path, size: asCount(size) ?? 0, oid, author: asText(author) ?? '', time }]
        : [],
    );
  return attachments.toSorted((a, b) => compareText(a.path, b.path));
}
