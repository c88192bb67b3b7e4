import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Matching } from '../../lib/model/anchors/matching.ts';
import { Lines } from '../../lib/model/diff/lines.ts';
import { editedCase, followerOf, score, sourcesIn } from '../bench/anchoring-cases.js';
import { statements, text } from '../support/reviewing.ts';
import { ROOT } from '../support/sandbox.ts';

/** Where a line is afterwards. Both count from 1. */
function follow(before: string[], after: string[], line: number) {
  const matching = new Matching();
  const place = matching.follow({
    file: matching.add(new Lines(text(before)), new Lines(text(after))),
    line: line - 1,
  });
  return place ? place.line + 1 : 'outdated';
}

const [top, block, bottom] = [statements('top', 6), statements('block', 4), statements('bottom', 6)];
const routine = (name: string) => [
  `function ${name}() {`,
  `  prepare('${name}');`,
  '  return null;',
  '}',
  '',
];

it.each([
  ['lines added above', [...top, ...block], ['// new', ...top, '// new', ...block], 8, 10],
  ['re-indented', [...top, ...block], [...top, 'if (x) {', ...block.map((line) => `\t${line}`), '}'], 8, 9],
  ['moved up', [...top, ...bottom, ...block], [...block, ...top, ...bottom], 14, 2],
  [
    'copied, and left in place',
    [...top, ...block, ...bottom],
    [...block, ...top, ...block, ...bottom],
    8,
    12,
  ],
  ['rewritten', [...top, ...block], [...top, ...block.with(1, 'other();')], 8, 'outdated'],
  [
    'cut, and pasted twice',
    [...top, ...block, ...bottom],
    [...block, ...top, ...bottom, ...block],
    8,
    'outdated',
  ],
  [
    'doubled where it stands',
    [...top, ...block, ...bottom],
    [...top, ...block, ...block, ...bottom],
    8,
    'outdated',
  ],
  [
    'rewritten, with its old text turning up elsewhere',
    [...top, ...block, ...bottom],
    [block[1], ...top, ...block.with(1, `${block[1]} // now`), ...bottom],
    8,
    'outdated',
  ],
  ['removed, while a like line stays', [...routine('one'), ...routine('two')], routine('two'), 3, 'outdated'],
  ['the like line that stays', [...routine('one'), ...routine('two')], routine('two'), 8, 3],
  [
    'removed, while a like line is added elsewhere',
    [...routine('one'), ...top],
    [...top, ...routine('two')],
    3,
    'outdated',
  ],
  [
    'a brace, when a routine is added below',
    [...routine('one'), ...routine('three')],
    [...routine('one'), ...routine('two'), ...routine('three')],
    4,
    4,
  ],
  [
    'removed, while boilerplate like it is written elsewhere',
    [...top, 'logger.debug(JSON.stringify(result));', ...bottom],
    [...top, ...bottom, 'function fresh() {', 'logger.debug(JSON.stringify(result));', '}'],
    7,
    'outdated',
  ],
  [
    'one long line, moved among old code',
    [...top, block[0], ...bottom],
    [...top, ...bottom, block[0]],
    7,
    13,
  ],
  ['in a file of very short lines', ['a', 'b', 'c'], ['x', 'a', 'b', 'c', 'y'], 2, 3],
  ['past the end of the file', top, [...top, ...block], 8, 'outdated'],
])('places a line: %s', (_, before, after, line, expected) => {
  expect(follow(before, after, line)).toBe(expected);
});

it('does not take a long block for its twin', () => {
  const body = statements('body', 40);
  const before = [...top, 'function first() {', ...body, '}', 'function second() {', ...body, '}', ...bottom];
  const after = [...top, 'function second() {', ...body, '}', ...bottom];
  expect([follow(before, after, 27), follow(before, after, 69)]).toEqual(['outdated', 27]);
});

it('does not take a new copy for the original, however far apart they are', () => {
  const body = statements('body', 25);
  const before = ['function original() {', ...body, '}'];
  expect(
    follow(before, ['function brandNew() {', ...body, '}', ...statements('between', 200), ...before], 12),
  ).toBe(239);
});

it('places 99% of surviving lines, and under 0.2% wrongly, through seeded edits to real files', () => {
  const sources = sourcesIn(join(ROOT, 'node_modules/yaml'));
  const cases = Array.from({ length: 300 }, (_, seed) => editedCase(50_000 + seed, sources));
  const { exact, wrong } = score(cases, (one) => followerOf({ Matching, Lines }, one));
  expect(exact).toBeGreaterThan(99);
  expect(wrong).toBeLessThan(0.2);
});
