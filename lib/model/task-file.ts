/**
 * Renders tasks as Markdown with YAML front matter. The yaml library reads these files but does not write them:
 * every clone has to produce the same bytes whatever its version, and an import renders one for each task.
 */
import { isObject, type Json, type JsonObject } from './json.ts';
import type { Task } from './task.ts';

const PLAIN = /^[a-z]([\w ./()-]*[\w./()-])?$/i;
const KEYWORD = /^(null|true|false|yes|no|on|off|y|n|e[+-]?\d+)$/i;
/** What JSON leaves bare in a string and YAML does not allow there, or reads as a line break. */
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** JSON is YAML, so anything but a plain word is written as JSON. */
function scalar(value: Json): string {
  if (typeof value === 'string' && PLAIN.test(value) && !KEYWORD.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map(scalar).join(', ')}]`;
  return JSON.stringify(value).replace(
    UNPRINTABLE,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function entry(key: string, value: Json, indent = ''): string {
  const start = `${indent}${scalar(key)}:`;
  if (value === null) return `${start}\n`;
  if (indent === '' && isObject(value)) {
    return Object.entries(value).reduce(
      (text, [name, inner]) => text + entry(name, inner, '  '),
      `${start}\n`,
    );
  }
  if (indent === '' && Array.isArray(value) && value.some(isObject)) {
    return value.reduce<string>((text, item) => `${text}  - ${scalar(item)}\n`, `${start}\n`);
  }
  return `${start} ${scalar(value)}\n`;
}

export function renderMarkdown(frontMatter: JsonObject, body: string): string {
  let text = '---\n';
  for (const key in frontMatter) text += entry(key, frontMatter[key]!);
  return `${text}---\n${body === '' ? '' : `\n${body}\n`}`;
}

/** The whole task as a file. `nameOf` names other tasks: by uid in the ref, by id in an export. */
export function renderTask(
  task: Task,
  nameOf: (uid: string) => string = (uid) => uid,
  id = task.slug,
): string {
  const { uid, title, status, priority } = task;
  const frontMatter: JsonObject = { id, uid, title, status, priority };
  const add = (key: string, value: Json): void => {
    if (value !== null && !(Array.isArray(value) && value.length === 0)) frontMatter[key] = value;
  };
  add('private', task.private || null);
  add('deleted', task.deleted || null);
  add('tags', task.tags);
  add('deps', task.deps.map(nameOf));
  add('parent', task.parent && nameOf(task.parent));
  for (const key of [
    'assignee',
    'due',
    'defer',
    'scope',
    'branch',
    'aliases',
    'author',
    'created',
    'updated',
  ] as const) {
    add(key, task[key]);
  }
  add(
    'links',
    task.links.map((link) => ({ type: link.type, id: nameOf(link.uid) })),
  );
  add(
    'commits',
    task.commits.filter((link) => link.droppedBy === null).map((link) => link.sha),
  );
  add('fields', Object.keys(task.fields).length > 0 ? task.fields : null);
  add(
    'notes',
    task.notes.map(({ author, time, text }) => ({ author, time, text })),
  );
  return renderMarkdown(frontMatter, task.body);
}
