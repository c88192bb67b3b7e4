/** The schemas of the values that several operations take. Each is a function, so a command builds only its own. */
import * as v from 'valibot';
import { readDuration } from '../model/dates.ts';
import { isAscii, isUsableId } from '../model/ids.ts';
import { LIMITS } from '../model/limits.ts';
import { didYouMean } from '../model/suggest.ts';
import { isReservedFieldName, PRIORITIES, STATUSES } from '../model/vocabulary.ts';

export function oneLine(text: string): string {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .join(' ')
    .trim();
}

export function withUnixLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

export function isFieldName(name: string): boolean {
  const shape = isAscii(name) ? /^\w[\w.-]*$/ : /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]*$/u;
  // JavaScript objects give these three a meaning, and schema libraries drop them.
  return (
    name.length <= LIMITS.nameCharacters &&
    shape.test(name) &&
    !/^(__proto__|constructor|prototype)$/.test(name)
  );
}

const atMost = (what: string, most: number) =>
  v.maxLength<string, number, (issue: v.BaseIssue<string>) => string>(
    most,
    (issue) => `the ${what} has ${issue.received} characters, and the limit is ${most}`,
  );

export const choice = <const Choices extends readonly string[]>(what: string, choices: Choices) =>
  v.picklist(choices, ({ input }) => {
    const typed = typeof input === 'string' ? input : JSON.stringify(input);
    return `'${typed}' is not a ${what}. ${didYouMean(typed.toLowerCase(), choices)}Use ${choices.join(', ')}`;
  });

export const status = () => choice('status', STATUSES);
export const priority = () => choice('priority', PRIORITIES);

export const line = (what: string, most: number) =>
  v.pipe(v.string(), v.transform(oneLine), v.nonEmpty(`the ${what} is empty`), atMost(what, most));

export const title = () => line('title', LIMITS.titleCharacters);
export const name = (what: string) => line(what, LIMITS.nameCharacters);

/** Anything that names a task: its id, an alias or a uid prefix. */
export const taskId = () => name('id');

export const newId = () =>
  v.pipe(
    taskId(),
    v.check<string, (issue: v.BaseIssue<string>) => string>(
      isUsableId,
      ({ input }) =>
        `'${input}' cannot be an id: use letters, digits, '-', '_' and '.', starting with a letter or digit`,
    ),
  );

export const text = (what: string, most: number = LIMITS.textCharacters) =>
  v.pipe(v.string(), v.transform(withUnixLineEnds), atMost(what, most));

export const filledText = (what: string, most?: number) =>
  v.pipe(text(what, most), v.regex(/\S/, `the ${what} is empty`));

export const tag = () =>
  v.pipe(
    name('tag'),
    v.regex(
      /^[^\s,]+$/,
      ({ input }) => `the tag '${input}' holds a space or a comma; join its words with '-'`,
    ),
  );

const fieldName = () =>
  v.pipe(
    v.string(),
    v.check(
      isFieldName,
      ({ input }) => `'${input}' cannot name a field: use letters, digits, '-', '_' and '.'`,
    ),
    v.check(
      (key) => !isReservedFieldName(key),
      ({ input }) => `'${input}' is built in, so it cannot name a custom field`,
    ),
  );

const scalar = () => [text('value'), v.pipe(v.number(), v.finite()), v.boolean()];

/** Custom fields. Null or empty text removes one. */
export const fields = () =>
  v.record(fieldName(), v.nullable(v.union([...scalar(), v.array(v.union(scalar()))])));

export const count = (what: string) =>
  v.pipe(
    v.number(),
    v.integer(`${what} must be a whole number`),
    v.minValue(0, `${what} cannot be negative`),
  );

/** Zero is no limit. */
export const limit = () =>
  v.optional(
    v.pipe(
      count('the limit'),
      v.transform((most) => most || Infinity),
    ),
    0,
  );

/** A length of time such as `30m`, in milliseconds. */
export const duration = (what: string) => {
  const message = `the ${what} must look like 30s, 10m or 2h`;
  return v.pipe(v.string(), v.transform(readDuration), v.number(message), v.minValue(1, message));
};

export const flag = () => v.optional(v.boolean(), false);

export const list = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);

export function splitLines(lines: string): string[] {
  return lines.split(/\r\n?|\n/);
}
