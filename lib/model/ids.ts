import { LIMITS } from './limits.ts';

export const UID_LENGTH = 16;
/** The shortest uid prefix that names a task, and the length of an id's suffix. */
export const UID_PREFIX_LENGTH = 6;
const SLUG_LENGTH = 40;

export function isUid(value: unknown): value is string {
  return typeof value === 'string' && /^[\da-f]{16}$/.test(value);
}

export function isObjectId(value: unknown): value is string {
  return typeof value === 'string' && /^[\da-f]{40}([\da-f]{24})?$/.test(value);
}

export function isUidPrefix(text: string): boolean {
  return /^[\da-f]{6,16}$/.test(text);
}

/** Unicode classes take long to compile, so the patterns that need them run only on text that does. */
export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** The form in which ids, tags and searched text are compared. */
export function foldCase(text: string): string {
  return isAscii(text) ? text.toLowerCase() : text.normalize('NFC').toLowerCase().replaceAll('ς', 'σ');
}

/** Whether a value is safe as an argument, a file name and part of a branch name. */
export function isUsableId(value: unknown): value is string {
  if (typeof value !== 'string' || value.length > LIMITS.nameCharacters) return false;
  const shape = isAscii(value) ? /^[a-z\d][\w.-]*$/i : /^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.-]*$/u;
  return shape.test(value) && !/\.\.|\.$|\.lock$/.test(value);
}

function wordsOf(title: string): string[] {
  const lower = title.toLowerCase().replace(/['’]/g, '');
  if (isAscii(lower)) return lower.match(/[a-z\d]+/g) ?? [];
  // Accents go from Latin letters only: in other scripts the marks are part of the spelling.
  const plain = lower.normalize('NFKD').replace(/(?<=[a-z])\p{M}+/giu, '');
  const words = plain.normalize('NFC').toLowerCase();
  return words.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
}

/** The title's words, cut near 40 characters. A title with no words gives `task`. */
export function slugOf(title: string): string {
  const [first = 'task', ...rest] = wordsOf(title);
  let slug = first.length > SLUG_LENGTH ? Array.from(first).slice(0, SLUG_LENGTH).join('') : first;
  for (const word of rest) {
    if (slug.length + 1 + word.length > SLUG_LENGTH) break;
    slug += `-${word}`;
  }
  return slug;
}

export function withSuffix(slug: string, uid: string): string {
  return `${slug}-${uid.slice(0, UID_PREFIX_LENGTH)}`;
}
