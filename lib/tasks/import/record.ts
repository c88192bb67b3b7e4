/** Turns the keys and values of a JSON object or of front matter into a record, whatever the tracker called them. */
import { isCalendarDate, isStoredDate, readDate } from '../../model/dates.ts';
import { isUid } from '../../model/ids.ts';
import { displayValue, isObject, type Json, type JsonObject } from '../../model/json.ts';
import { LIMITS } from '../../model/limits.ts';
import { oneLine } from '../inputs.ts';
import { isEmpty, textOf, type Entries } from './entries.ts';
import { nearestPriority, nearestStatus, type Nearest } from './nearest.ts';
import type { SourceLink, SourceNote, SourceRecord } from './source.ts';

const LINK_TYPES = new Map([
  ...['', 'blocks', 'blocked-by', 'depends-on', 'waits-for', 'conditional-blocks'].map(
    (type) => [type, 'dep'] as const,
  ),
  ['parent-child', 'parent'],
  ['relates-to', 'related'],
]);

function nameOf(item: Json): string {
  return oneLine(displayValue(isObject(item) ? (item.name ?? item.login ?? item) : item));
}

function linkOf(item: Json, defaultType: string): SourceLink {
  if (!isObject(item))
    return { type: defaultType, target: displayValue(item).replace(/^\[\[|(\|.*)?\]\]$/g, '') };
  const type =
    (textOf(item.type ?? item.dependency_type) ?? '')
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-') ?? '';
  const target = textOf(item.depends_on_id ?? item.id) ?? JSON.stringify(item);
  return { type: type === '' ? defaultType : (LINK_TYPES.get(type) ?? type), target };
}

/** The time that a source gave, in UTC where it named no zone. */
export function instantOf(written: string | undefined): string | undefined {
  const date = written === undefined ? undefined : readDate(written, 'utc');
  if (!isStoredDate(date)) return undefined;
  return isCalendarDate(date) ? `${date}T00:00:00.000Z` : date;
}

function noteOf(item: Json): SourceNote {
  if (!isObject(item)) return { text: textOf(item) ?? '' };
  const author = item.author ?? item.user ?? null;
  return {
    id: textOf(item.id),
    author: isEmpty(author) ? undefined : nameOf(author),
    time: instantOf(textOf(item.created_at ?? item.time ?? item.created ?? item.date)),
    text: textOf(item.text ?? item.body ?? item.content) ?? JSON.stringify(item),
  };
}

function mapped<Value>(
  entries: Entries,
  what: string,
  original: Json | undefined,
  nearest: (word: string) => Nearest<Value>,
): Value {
  const { value, match } = nearest(textOf(original) ?? '');
  if (isEmpty(original) || match === 'same') return value;
  const field = entries.keep(what, original);
  if (match === 'unknown')
    entries.warnings.push(
      `the ${what} '${displayValue(original)}' is taken as ${String(value)}, and kept in the field ${field}`,
    );
  return value;
}

function dateOf(
  entries: Entries,
  name: string,
  keys: string[],
  read: (written: string) => string | undefined,
): string | undefined {
  const written = entries.text(...keys);
  const date = written === undefined ? undefined : read(written);
  if (written === undefined || isStoredDate(date)) return date;
  entries.warnings.push(
    `the ${name} date '${written}' is not a date or could mean two; it is kept in the field ${entries.keep(name, written)}`,
  );
  return undefined;
}

function titleOf(entries: Entries, fallback: string): string {
  const title = oneLine(entries.text('title', 'summary', 'name') ?? '') || oneLine(fallback) || '(untitled)';
  if (title.length <= LIMITS.titleCharacters) return title;
  entries.warnings.push(
    `the title is cut at ${LIMITS.titleCharacters} characters, and whole in the field ${entries.keep('title', title)}`,
  );
  return title.slice(0, LIMITS.titleCharacters);
}

function assigneeOf(entries: Entries): string | undefined {
  const given = entries.take('assignee', 'assignees', 'assignedto');
  // Not split at commas, which "Doe, Jane" has.
  const names = [given ?? []]
    .flat()
    .filter((item) => !isEmpty(item))
    .map(nameOf);
  if (names.length > 1) entries.keep('assignees', names);
  return names[0];
}

function notesOf(entries: Entries): SourceNote[] {
  return ['notes', 'comments'].flatMap((key) => {
    const value = entries.take(key);
    return Array.isArray(value) ? value.map(noteOf) : isEmpty(value) ? [] : [{ id: key, ...noteOf(value) }];
  });
}

export interface RecordBasics extends Pick<SourceRecord, 'place' | 'id' | 'source' | 'body'> {
  /** The title to use if the entries have none. */
  title: string;
}

/** Takes every entry that is left. Warnings about them go to `warnings`, under the record's id. */
export function recordFrom(entries: Entries, basics: RecordBasics, warnings: string[]): SourceRecord {
  const uid = entries.take('uid');
  if (!isEmpty(uid) && !isUid(uid)) entries.keep('uid', uid);
  // Our own export names the commits, and they link themselves.
  if (isUid(uid)) entries.take('commits');
  const status =
    entries.take('status', 'state') ??
    (entries.has('done', true) || entries.has('completed', true) ? 'done' : undefined);
  const deleted = /^(tombstone|deleted)$/i.test(textOf(status) ?? '') || entries.take('deleted') === true;
  const links = (type: string, ...keys: string[]): SourceLink[] =>
    entries.items(...keys).map((item) => linkOf(item, type));
  const day = (written: string): string | undefined => readDate(written, 'utc');
  const author = entries.take('author', 'createdby', 'reporter', 'creator');
  const ownLinks = entries.take('links');
  const areTyped =
    Array.isArray(ownLinks) && ownLinks.every((item) => isObject(item) && item.type && item.id);
  if (!areTyped && !isEmpty(ownLinks)) entries.keep('links', ownLinks);

  const record: SourceRecord = {
    place: basics.place,
    id: basics.id,
    source: basics.source,
    body: basics.body,
    uid: isUid(uid) ? uid : undefined,
    title: titleOf(entries, basics.title),
    status: deleted ? 'canceled' : mapped(entries, 'status', status, nearestStatus),
    sourceStatus: textOf(status),
    priority: mapped(entries, 'priority', entries.take('priority'), nearestPriority),
    tags: entries
      .items('tags', 'labels', 'tag', 'label')
      .map(nameOf)
      .flatMap((tag) => tag.split(/ *, */).filter(Boolean)),
    aliases: entries.items('aliases').map(nameOf),
    assignee: assigneeOf(entries),
    // Other trackers mean other things by these two.
    scope: isUid(uid) ? entries.text('scope') : undefined,
    branch: isUid(uid) ? entries.text('branch') : undefined,
    author: isEmpty(author) ? undefined : nameOf(author),
    due: dateOf(entries, 'due', ['due', 'duedate', 'dueat', 'deadline'], day),
    defer: dateOf(entries, 'defer', ['defer', 'deferuntil'], day),
    created: dateOf(entries, 'created', ['created', 'createdat', 'createddate', 'date'], instantOf),
    updated: dateOf(entries, 'updated', ['updated', 'updatedat', 'updateddate', 'modified'], instantOf),
    notes: notesOf(entries),
    links: [
      ...links('parent', 'parent', 'parents', 'parentid', 'parenttaskid'),
      ...links('dep', 'deps', 'dependencies', 'dependson', 'blockedby'),
      ...links('related', 'related'),
      ...(areTyped ? ownLinks.map((item) => linkOf(item, 'related')) : []),
    ],
    fields: entries.fields,
    deleted,
    private: isUid(uid) && entries.take('private') === true,
    archived: false,
  };
  const custom = entries.take('fields') ?? null;
  const nested: JsonObject = isObject(custom) ? custom : { fields: custom };
  for (const [key, value] of Object.entries(nested)) if (!isEmpty(value)) entries.keep(key, value);
  entries.keepTheRest();
  if (!deleted) for (const warning of entries.warnings) warnings.push(`${basics.id}: ${warning}`);
  return record;
}
