import fc from 'fast-check';
import { expect, it } from 'vitest';
import { criticalPath } from '../../lib/model/critical-path.ts';
import { measureFlow } from '../../lib/model/insights.ts';

it('finds a chain as long as any', () => {
  const pairs = fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { maxLength: 14 });
  fc.assert(
    fc.property(pairs, (drawn) => {
      const waits = drawn.filter(([a, b]) => a > b).map(([from, to]) => ({ from: `${from}`, to: `${to}` }));
      const depth = (id) =>
        1 + Math.max(0, ...waits.filter(({ from }) => from === id).map(({ to }) => depth(to)));
      const ids = '3 1 7 0 5 2 6 4'.split(' ');
      const path = criticalPath(ids, waits);
      expect(path).toHaveLength(waits.length > 0 ? Math.max(...ids.map(depth)) : 0);
      for (const [at, from] of path.slice(1).entries()) expect(waits).toContainEqual({ from, to: path[at] });
    }),
  );
});

it('counts each day’s statuses, and a reopened task once, from its first start', () => {
  const on = (day: number) => `2030-06-0${day}T12:00:00.000Z`;
  const task = (created: number, ...moves) => ({
    uid: '',
    title: '',
    created: on(created),
    moves: moves.map(([day, status]) => [on(day), status]),
  });
  const tasks = [
    task(1, [2, 'done']),
    task(1, [2, 'in-progress'], [5, 'done'], [6, 'todo'], [8, 'done']),
    task(6, [7, 'in-review']),
    task(7, [7, 'done']),
  ];
  expect(measureFlow(tasks, Date.parse(on(8)), 4)).toMatchObject({
    days: ['2030-06-05', '2030-06-06', '2030-06-07', '2030-06-08'],
    flow: { todo: [0, 2, 1, 0], 'in-progress': [0, 0, 0, 0], 'in-review': [0, 0, 1, 1], done: [2, 1, 2, 3] },
    throughput: { spans: [{ count: 0 }, { count: 0 }, { count: 1 }, { count: 1 }] },
    cycle: { count: 1, median: 6 },
    created: 2,
    finished: 2,
  });
});
