import { beforeAll, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { project, type Sandbox } from '../support/sandbox.ts';

let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await project();
  await sandbox.create('Login loop', {
    id: 'a',
    tags: ['bug', 'ui'],
    priority: 'urgent',
    assignee: '@Ada',
    due: '2030-06-09',
    body: "It doesn’t stop. Don't retry x=1.",
  });
  await sandbox.create('Über search', {
    id: 'b',
    tags: ['bugfix'],
    assignee: 'Sam Lee',
    due: '2030-06-10',
    fields: { team: 'Web', points: 3 },
  });
  await sandbox.create('Ship it', {
    id: 'c',
    deps: ['a'],
    parent: 'b',
    assignee: 'ada@example.com',
    due: '2030-06-20 09:00',
  });
  sandbox.time += 3 * 3600 * 1000;
  await sandbox.create('Old login', { id: 'd', status: 'done' });
  await nexus.noteTask(sandbox.context, { id: 'c', text: '等待登录 Login first' });
  await nexus.configure(sandbox.context, { key: 'query.hot', value: 'priority=urgent tags=bug' });
});

it.each([
  ['', 'abc'],
  ['LOGIN', 'ac'],
  ['login loop', 'a'],
  ['"login first"', 'c'],
  ["'first login'", ''],
  ['über', 'b'],
  ['登录', 'c'],
  ["don't", 'a'],
  ['"x=1"', 'a'],
  ['!login', 'b'],
  ['tags=bug', 'a'],
  ['tag=BUG,bugfix', 'ab'],
  ['tags=bug tags=ui', 'a'],
  ['tags!=bug', 'bc'],
  ['tags=none', 'c'],
  ['status=done', 'd'],
  ['!status=todo', 'd'],
  ['is=closed login', 'd'],
  ['priority=urgent,high', 'a'],
  ['assignee="sam lee"', 'b'],
  ['is=mine', 'ac'],
  ['is=ready', 'a'],
  ['is=blocked', 'c'],
  ['is=overdue', 'a'],
  ['id=a,c', 'ac'],
  ['parent=b', 'c'],
  ['parent=none', 'ab'],
  ['due<today', 'a'],
  ['due<=today', 'ab'],
  ['due=2030-06-20', 'c'],
  ['due>2030-06-10', 'c'],
  ['updated>-1h', 'c'],
  ['created<2030-06-10', ''],
  ['team=web points=3', 'b'],
  ['!team=none', 'b'],
  ['source=project', 'abc'],
  ['@hot', 'a'],
])('%s finds %s', async (query, ids) => {
  expect((await sandbox.ids(query)).join('')).toBe(ids);
});

it.each([
  ['stauts=todo', "'stauts' is not a query key", /Did you mean 'status'.*points, team/],
  ['status=open', "'open' is not a value of status=", /todo, in-progress/],
  ['is=redy', "'redy' is not a value of is=", /Did you mean 'ready'/],
  ['tags=', "'tags=' has no value", /tags=none/],
  ['priority>low', "'priority' is not a date", /due/],
  ['due<01/02/2030', "'01/02/2030' is not a date", /2027-03-01/],
  ['"open', 'never closed', /Close it/],
  ['parent=zzz', "no task has the id 'zzz'", /nexus list/],
])('%s is refused', async (query, message, hint) => {
  await expect(sandbox.ids(query)).rejects.toMatchObject({
    message: expect.stringContaining(message),
    hint: expect.stringMatching(hint),
  });
});

it('sorts, with missing values last, and says when a limit cuts the list', async () => {
  const sorted = async (sort) => (await sandbox.ids('', { all: true, sort })).join('');
  expect([await sorted('-due'), await sorted('title'), await sorted('-created')]).toEqual([
    'cbad',
    'adcb',
    'dcba',
  ]);
  expect(await nexus.listTasks(sandbox.context, { limit: 2 })).toMatchObject({ count: 2, more: true });
  expect(await nexus.listTasks(sandbox.context, { limit: 3 })).toMatchObject({ count: 3, more: false });
});
