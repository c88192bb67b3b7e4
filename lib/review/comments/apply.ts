import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { replaceFile, statIfPresent } from '../../git/files.ts';
import { Matching } from '../../model/anchors/matching.ts';
import { Lines } from '../../model/diff/lines.ts';
import { NexusError } from '../../model/errors.ts';
import { defineOperation } from '../../store/operation.ts';
import { encode } from '../code.ts';
import { filesByPath, placeAll } from '../placing.ts';
import { readReview, type Review } from '../review.ts';
import { threadNamed } from '../threads.ts';
import { threadInput } from './writing.ts';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';

export interface Applied {
  thread: string;
  file: string;
  /** Where the suggested lines start in the working tree. */
  line: number;
  /** False if they were there already. */
  changed: boolean;
}

/** The path comes from the ref, so it may lead anywhere. */
function fileInWorkingTree({ view: { repository } }: Review, path: string): string {
  const root = realpathSync(repository.root);
  const file = join(root, path);
  const unsafe = new NexusError(
    'unsafe_path',
    `${path} is not a plain file inside the working tree`,
    'Make the change by hand.',
  );
  if (
    path.includes('\0') ||
    path.split(/[/\\]/).some((name) => /^(\.\.?|\.git[. ]*|git~1|)(:|$)/i.test(name))
  )
    throw unsafe;
  if (!statIfPresent(file))
    throw new NexusError('outdated', `the working tree has no ${path}`, 'Check out the task’s branch first.');
  if (realpathSync.native(file) !== file || !statSync(file).isFile()) throw unsafe;
  return file;
}

const indentOf = (lines: readonly string[]): string =>
  /^[ \t]*/.exec(lines.find((line) => line.trim() !== '') ?? '')![0];

const textOf = (lines: readonly string[]): string => lines.map((line) => `${line.trim()}\n`).join('');

/** The suggested lines with the file's line ends, and indented as far as the old lines have been since. */
function fitted(
  suggestion: string[],
  written: readonly string[],
  found: readonly string[],
  file: Lines,
): string[] {
  const [was, now] = [indentOf(written), indentOf(found)];
  const end = (found.find((line) => line.endsWith('\n')) ?? file.at(0)).endsWith('\r\n') ? '\r\n' : '\n';
  return suggestion.map(encode).map((line, at) => {
    const text = line !== '' && line.startsWith(was) ? now + line.slice(was.length) : line;
    return at === suggestion.length - 1 && !found.at(-1)!.endsWith('\n') ? text : text + end;
  });
}

async function applyIn(review: Review, typed: string): Promise<Applied> {
  const { thread, comment } = threadNamed(review, typed);
  const { id, place } = thread;
  const suggestion = (
    comment && comment.id !== id ? comment : thread.comments.findLast((one) => one.suggestion)
  )?.suggestion;
  if (!suggestion || place.line === null || place.side === 'old')
    throw new NexusError(
      'not_found',
      `${typed} suggests no change to apply`,
      'A comment suggests one with --suggest TEXT, or in a ```suggestion block.',
    );
  const gone = (why: string): NexusError =>
    new NexusError(
      'outdated',
      `the lines that ${id} would replace ${why}`,
      `It may be applied already. If not, \`nexus review comment list ${review.id}\` shows it, to make by hand.`,
    );

  const newest = review.revision();
  const [placed] = await placeAll(review, [place], newest.id);
  if (placed!.line === null) throw gone(`are not in revision ${newest.number}`);
  const [path, line, endLine] = [placed!.file!, placed!.line, placed!.endLine!];
  const [origin, code] = [await review.code(place.revision), await review.code(newest.id)];
  const written = origin
    .lines(filesByPath(origin).get(place.file!)?.new)
    .slice(place.line - 1, place.endLine!);
  const version = filesByPath(code).get(path)?.new;
  await code.load([version]);

  const file = fileInWorkingTree(review, path);
  const bytes = readFileSync(file, 'latin1');
  const lines = new Lines(bytes);
  const matching = new Matching();
  const now = matching.followRange(matching.add(code.lines(version), lines), line - 1, endLine - 1);
  const found = now ? lines.slice(now.line, now.last + 1) : [];
  if (!now || textOf(found) !== textOf(written)) throw gone(`have changed in ${path}`);

  const replacement = fitted(suggestion, written, found, lines);
  // A suggestion that keeps the old lines, and adds to them, would otherwise add again each time.
  const starts = Array.from(
    { length: Math.max(0, replacement.length - found.length + 1) },
    (_, above) => now.line - above,
  );
  const present = starts.find(
    (start) => start >= 0 && lines.between(start, start + replacement.length) === replacement.join(''),
  );
  if (present === undefined) {
    const mark =
      now.line === 0 && bytes.startsWith(BYTE_ORDER_MARK) && !replacement[0]?.startsWith(BYTE_ORDER_MARK)
        ? BYTE_ORDER_MARK
        : '';
    const content = mark + lines.between(0, now.line) + replacement.join('') + lines.between(now.last + 1);
    replaceFile(file, Buffer.from(content, 'latin1'), { mode: statSync(file).mode & 0o7777 });
  }
  return { thread: id, file: path, line: (present ?? now.line) + 1, changed: present === undefined };
}

/** Writes a thread's latest suggestion, or one comment's, to the working tree. It stages and commits nothing. */
export const applySuggestion = defineOperation({
  name: 'review comment apply',
  input: v.strictObject(threadInput()),
  surfaces: ['cli', 'http'],
  run: (context, { id, thread }) => readReview(context, id, (review) => applyIn(review, thread)),
});
