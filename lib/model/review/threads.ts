import { groupBy, isOneOf } from '../collections.ts';
import { asCount, asText, isObject, type Json } from '../json.ts';
import type { Registers } from '../registers.ts';
import { byOrder, stampedIn, type Stamped } from './records.ts';

/** A review has two parts: the task's own registers, and those that stay in this clone. */
export interface Part {
  registers: Registers;
  local: boolean;
}

/** Lines of a file, a whole file, or the whole revision. Lines count from 1. */
export type Location = {
  file: string | null;
  line: number | null;
  endLine: number | null;
  side: 'old' | 'new';
};

/** A location in the revision that has this id. */
export type Place = Location & { revision: string };

export interface StoredComment extends Stamped {
  thread: string;
  /** Every comment of a thread has it, so that the thread outlives any one of them. A finding's thread has the finding's. */
  place: Place | null;
  text: string;
  edited: boolean;
  draft: boolean;
  local: boolean;
}

export const MARKS = ['dismissed', 'posted'] as const;
export type ThreadMark = (typeof MARKS)[number];

export interface StoredThread {
  id: string;
  place: Place | null;
  comments: StoredComment[];
  resolved: boolean;
  state: ThreadMark | null;
}

export function asLocation(value: Json | undefined): Location | null {
  if (!isObject(value)) return null;
  const file = asText(value.file);
  const line = (file && asCount(value.line)) || null;
  return {
    file,
    line,
    endLine: line && Math.max(line, asCount(value.endLine) ?? 0),
    side: value.side === 'old' ? 'old' : 'new',
  };
}

export function locationText({ file, line, endLine }: Omit<Location, 'side'>): string {
  return line === null ? (file ?? '') : `${file}:${line}${endLine === line ? '' : `-${endLine}`}`;
}

function asPlace(value: Json | undefined): Place | null {
  const location = asLocation(value);
  return location && isObject(value) && typeof value.revision === 'string'
    ? { revision: value.revision, ...location }
    : null;
}

/** A register's value. This clone's own, if it has one, stands in front of the shared one. */
export function valueIn(parts: readonly Part[], name: string): Json {
  return parts.reduce<Json>((value, { registers }) => registers.get(name) ?? value, null);
}

export function markOf(parts: readonly Part[], thread: string): ThreadMark | null {
  const mark = valueIn(parts, `thread-mark/${thread}`);
  return isOneOf(MARKS, mark) ? mark : null;
}

/** The threads, oldest first, with the drafts of `viewer` and of nobody else. */
export function foldThreads(parts: readonly Part[], viewer: string | null): StoredThread[] {
  const read = (family: 'comment' | 'draft'): StoredComment[] =>
    parts.flatMap(({ registers, local }) =>
      stampedIn(registers, family, ({ thread, place, text, edited }) =>
        typeof thread === 'string' && typeof text === 'string'
          ? { thread, place: asPlace(place), text, edited: edited === true, draft: family === 'draft', local }
          : undefined,
      ).filter(({ draft, author }) => !draft || (local && author === viewer)),
    );
  // Half way through its publishing a comment is there twice, and counts as published.
  const byId = new Map([...read('draft'), ...read('comment')].map((comment) => [comment.id, comment]));
  return [...groupBy([...byId.values()].toSorted(byOrder), ({ thread }) => thread)].map(([id, comments]) => ({
    id,
    place: comments[0]!.place,
    comments,
    resolved: valueIn(parts, `resolved/${id}`) === true,
    state: markOf(parts, id),
  }));
}
