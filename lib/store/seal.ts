import { createHash } from 'node:crypto';
import type { Event } from '../model/event.ts';
import { UID_LENGTH } from '../model/ids.ts';

/** A short name for some content, as event ids, keys and imported uids use. */
export function digest(content: string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, UID_LENGTH);
}

/** Gives an event its id, which is the digest of its line without the id. */
export function seal(unsealed: Omit<Event, 'id'>): { event: Event; line: string } {
  const content = JSON.stringify(unsealed);
  const id = digest(content);
  return { event: { ...unsealed, id }, line: `${content.slice(0, -1)},"id":"${id}"}` };
}

/** Whether a line's id is still that of its content. */
export function isIntact(line: string): boolean {
  const at = line.lastIndexOf(',"id":"');
  return line.slice(at) === `,"id":"${digest(`${line.slice(0, at)}}`)}"}`;
}
