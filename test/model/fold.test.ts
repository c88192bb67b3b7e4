import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseEvents } from '../../lib/model/event.ts';
import { historyOf } from '../../lib/model/history.ts';
import { mergeText } from '../../lib/model/merge-text.ts';
import { Registers } from '../../lib/model/registers.ts';
import { foldTask } from '../../lib/model/task.ts';

const UID = '0123456789abcdef';
const at = (minute: number) => new Date(Date.UTC(2030, 0, 1, 0, minute)).toISOString();
const set = (id, minute, values, over: string[] = [], more = {}) => ({
  time: at(minute),
  v: 1,
  type: 'set',
  actor: 'Ada',
  tx: id,
  over,
  set: values,
  id,
  ...more,
});
const append = (id, minute, text, over) => ({
  time: at(minute),
  v: 1,
  type: 'append',
  actor: 'Ada',
  tx: id,
  over,
  text,
  id,
});
const fold = (...events) => foldTask(UID, Registers.of(events))!;
const created = set('c', 0, {
  title: 'T',
  status: 'todo',
  body: 'one\ntwo\nthree\nfour\nfive',
  'tag/bug': true,
  created: at(0),
});

describe('scalars', () => {
  it('lets a write beat what it saw, however wrong the clocks', () => {
    expect(
      fold(created, set('a', 900, { status: 'done' }, ['c']), set('b', 1, { status: 'in-review' }, ['a']))
        .status,
    ).toBe('in-review');
  });

  it('settles concurrent writes by time, then by id, and keeps the loser in the history', () => {
    const events = [
      created,
      set('z', 1, { status: 'done' }, ['c']),
      set('a', 2, { status: 'canceled' }, ['c']),
    ];
    expect(fold(...events).status).toBe('canceled');
    expect(
      fold(created, set('z', 1, { status: 'done' }, ['c']), set('a', 1, { status: 'canceled' }, ['c']))
        .status,
    ).toBe('done');
    expect(historyOf(events).map(({ to }) => to)).toEqual(['T', 'done', 'canceled']);
  });

  it('prefers a person to a concurrent import', () => {
    expect(
      fold(
        created,
        set('a', 1, { status: 'done' }, ['c']),
        set('b', 9, { status: 'in-review' }, ['c'], { origin: 'import' }),
      ).status,
    ).toBe('done');
  });

  it('reads a value of the wrong kind as unset', () => {
    const task = fold(
      created,
      set('a', 1, { status: 'paused', slug: '../x', parent: 7, due: 'soon', 'dep/x': true, 'note/n': 3 }, [
        'c',
      ]),
    );
    expect(task).toMatchObject({ status: 'todo', slug: UID, parent: null, due: null, deps: [], notes: [] });
  });
});

describe('sets', () => {
  it('keeps an add that a removal did not see', () => {
    const removal = set('r', 5, { 'tag/bug': null }, ['c']);
    expect(fold(created, removal).tags).toEqual([]);
    expect(fold(created, removal, set('a', 1, { 'tag/bug': true })).tags).toEqual(['bug']);
  });
});

describe('keys', () => {
  const [first, second] = ['k1', 'k2'].map((id) => set(id, 8, { status: 'done' }, ['c'], { key: 'K' }));

  it('supersedes every copy when one is superseded', () => {
    expect(fold(created, first, second, set('p', 2, { status: 'todo' }, ['k2'])).status).toBe('todo');
    expect(historyOf([created, first, second]).filter(({ type }) => type === 'status')).toHaveLength(1);
  });

  it('supersedes all that any copy names', () => {
    const other = set('o', 20, { status: 'in-review' }, ['c']);
    expect(fold(created, other, first, { ...second, over: ['o'] }).status).toBe('done');
  });

  it('does not let a late copy override the answer to an earlier one', () => {
    expect(
      fold(created, first, set('p', 9, { status: 'todo' }, ['K']), { ...second, over: ['p'] }).status,
    ).toBe('todo');
  });
});

describe('bodies', () => {
  it('merges edits of different lines', () => {
    const task = fold(
      created,
      set('a', 1, { body: 'ONE\ntwo\nthree\nfour\nfive' }, ['c']),
      set('b', 2, { body: 'one\ntwo\nthree\nfour\nFIVE' }, ['c']),
    );
    expect(task).toMatchObject({ body: 'ONE\ntwo\nthree\nfour\nFIVE', conflicted: false });
  });

  it('keeps both texts where edits overlap, until the next edit', () => {
    const rivals = [
      set('a', 1, { body: 'one\nA\nthree\nfour\nfive' }, ['c']),
      set('b', 2, { body: 'one\nB\nthree\nfour\nfive' }, ['c']),
    ];
    expect(fold(created, ...rivals)).toMatchObject({
      body: 'one\n<<<<<<< earlier edit\nA\n=======\nB\n>>>>>>> later edit\nthree\nfour\nfive',
      conflicted: true,
    });
    expect(fold(created, ...rivals, set('s', 3, { body: 'settled' }, ['a', 'b']))).toMatchObject({
      body: 'settled',
      conflicted: false,
    });
  });

  it('lands concurrent appends, also beside a replacement', () => {
    const task = fold(
      created,
      append('a', 1, 'A', ['c']),
      append('b', 2, 'B', ['c']),
      set('r', 3, { body: 'new' }, ['c']),
    );
    expect(task).toMatchObject({ body: 'new\n\nA\n\nB', conflicted: false });
  });

  it('merges two edits from a base that includes an append', () => {
    const base = [set('c', 0, { body: 'one\ntwo' }), append('p', 1, 'extra', ['c'])];
    expect(
      fold(
        ...base,
        set('a', 2, { body: 'ONE\ntwo\n\nextra' }, ['p']),
        set('b', 3, { body: 'one\ntwo' }, ['p']),
      ).body,
    ).toBe('ONE\ntwo');
  });

  it('keeps both sides whole, and quickly, when the lines are all alike', () => {
    const lines = 'x\n'.repeat(50_000);
    const { text, conflicted } = mergeText(`a\n${lines}a`, `o\n${lines}o`, `b\n${lines}b`);
    expect(conflicted).toBe(true);
    expect(text).toContain(`a\n${lines}a\n=======\nb\n${lines}b`);
  });
});

it('folds any events, even ones that name each other in a circle, the same in any order', () => {
  const id = fc.constantFrom(...'abcdefgh'.split(''));
  const event = fc.record({
    minute: fc.nat(3),
    over: fc.array(id, { maxLength: 3 }),
    key: fc.option(fc.constantFrom('K', 'L'), { nil: undefined, freq: 2 }),
    values: fc.dictionary(
      fc.constantFrom('title', 'body', 'tag/x', 'note/n'),
      fc.constantFrom(null, true, 'p\nq', 'p\nr', 's\nq'),
    ),
    appends: fc.boolean(),
  });
  const events = fc
    .array(event, { minLength: 1, maxLength: 8 })
    .map((drawn) =>
      drawn.map(({ minute, over, key, values, appends }, index) =>
        appends
          ? append('abcdefgh'[index], minute, `+${index}`, over)
          : set('abcdefgh'[index], minute, values, over, { key }),
      ),
    );
  const orders = events.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  fc.assert(
    fc.property(orders, ([one, other]) => {
      expect(fold(...other)).toEqual(fold(...one));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('passes over, and counts, lines that it cannot use', () => {
  const lines = [
    created,
    { ...created, v: 2 },
    { ...created, type: 'review' },
    { ...created, time: 'noon' },
  ].map((event) => JSON.stringify(event));
  expect(parseEvents(`${lines.join('\n')}\n{"cut`)).toEqual({ events: [created], unknown: 2, malformed: 2 });
});

it('folds a chain of 20,000 events', () => {
  const chain = Array.from({ length: 20_000 }, (_, step) =>
    set(`e${step}`, 20_000 - step, { title: `v${step}` }, [`e${step - 1}`]),
  );
  expect(foldTask(UID, Registers.of(chain))!.title).toBe('v19999');
});
