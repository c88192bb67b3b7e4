import fc from 'fast-check';
import { expect, it } from 'vitest';
import { diffLines } from '../../lib/model/diff/edits.ts';
import { hunksOf } from '../../lib/model/diff/hunks.ts';
import { Lines } from '../../lib/model/diff/lines.ts';
import { replayOnNewBase } from '../../lib/model/diff/rebase.ts';
import { changedWords } from '../../lib/model/diff/words.ts';

const line = fc.constantFrom('a\n', 'b\n', 'c\r\n', '}\n', '\n', 'long line\n');
const shared = Array.from({ length: 20 }, (_, at) => `shared ${at}\n`).join('');
const file = fc
  .tuple(
    fc.array(fc.oneof(line, line, line, fc.constant(shared)), { maxLength: 30 }),
    fc.constantFrom('', 'end'),
  )
  .map(([lines, last]) => new Lines(lines.join('') + last));

it('makes hunks that turn one file into the other, whatever is kept in view', () => {
  const kept = fc.array(
    fc.record({
      side: fc.constantFrom('old', 'new'),
      at: fc.nat(40),
      length: fc.integer({ min: 1, max: 5 }),
    }),
    { maxLength: 3 },
  );
  fc.assert(
    fc.property(file, file, fc.nat(4), kept, (before, after, context, wanted) => {
      const ranges = wanted
        .map(({ side, at, length }) => ({ side, at, end: at + length }))
        .filter(({ side, end }) => end <= (side === 'old' ? before : after).length);
      const hunks = hunksOf(
        { before, after, edits: diffLines(before, after) },
        { context, kept: ranges, words: true, decode: (text) => text },
      );
      const raw = ({ text, end }) => text + ({ crlf: '\r\n', none: '' }[end] ?? '\n');
      let [result, next] = ['', 0];
      for (const hunk of hunks) {
        const start = hunk.oldStart - Math.min(hunk.oldLines, 1);
        const [olds, news] = [hunk.lines.filter((one) => one.old), hunk.lines.filter((one) => one.new)];
        expect(olds.map(raw)).toEqual(before.slice(start, start + hunk.oldLines));
        expect(news.map(raw)).toEqual(news.map((one) => after.at(one.new - 1)));
        result += before.between(next, start) + news.map(raw).join('');
        next = start + hunk.oldLines;
      }
      expect(result + before.between(next)).toBe(after.text);
      const shown = hunks.flatMap(({ lines }) => lines);
      for (const { side, at, end } of ranges)
        expect(shown.filter((one) => one[side] > at && one[side] <= end)).toHaveLength(end - at);
    }),
    { numRuns: 1500, seed: 1 },
  );
});

it('compares 100,000 reversed lines as a rewrite', () => {
  const lines = Array.from({ length: 100_000 }, (_, at) => `line ${at}\n`);
  const edits = diffLines(new Lines(lines.join('')), new Lines(lines.toReversed().join('')));
  expect(edits.reduce((sum, [from, to]) => sum + to - from, 0)).toBe(99_999);
});

it.each([
  ['const total = price * count;', 'const total = cost * count;', ['price'], ['cost']],
  ['open(path, mode, flags)', 'open(file, mode, options)', ['path', 'flags'], ['file', 'options']],
  ['return user;', 'return users;', ['user'], ['users']],
  ['call(a)', 'call(a, b)', [], [', b']],
  ['标题是登录页面', '标题是注册页面', ['登录'], ['注册']],
  ['mood = "😀";', 'mood = "😁";', ['😀'], ['😁']],
])('marks the words that differ in %s', (before, after, removed, added) => {
  const [inOld, inNew] = changedWords(before, after);
  expect([inOld.map((span) => before.slice(...span)), inNew.map((span) => after.slice(...span))]).toEqual([
    removed,
    added,
  ]);
});

it('marks no words in a line that is another altogether', () => {
  expect(changedWords('return cache.get(key);', 'throw new Error("no")')).toBeUndefined();
});

it.each([
  ['edits apart', 'a b c d', 'A b c d', 'a b c D', 'A b c D', 'A b c D'],
  ['both append, theirs first', 'a', 'a mine', 'a theirs', 'a theirs mine', 'a theirs mine'],
  ['both append, mine first', 'a', 'a mine', 'a theirs', 'a mine theirs', 'a mine theirs'],
  ['the base took part of it', 'a', 'a one two', 'a one', 'a one two', 'a one two'],
  ['a conflict keeps both', 'a b c', 'a mine c', 'a theirs c', 'a mine c', 'a theirs mine c'],
])('replays on a new base: %s', (_, ...texts) => {
  const [base, head, newBase, newHead, expected] = texts.map(
    (words) => new Lines(`${words.replaceAll(' ', '\n')}\n`),
  );
  expect(replayOnNewBase({ base, head, edits: diffLines(base, head), newBase, newHead }).lines.text).toBe(
    expected.text,
  );
});
