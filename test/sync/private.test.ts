import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { project, REF, type Sandbox } from '../support/sandbox.ts';
import { remote, statusOf, sync, worktreeOf } from '../support/team.ts';

const everyObject = (sandbox: Sandbox) => sandbox.git('cat-file', '--batch-all-objects', '--batch');

it('is listed with the others, works like them, and leaves by no push, trailer, note or export', async () => {
  const origin = remote();
  const a = await origin.join('Ada');
  await a.create('Shared');
  const { uid } = a.json('create', 'Secret plan', '--private', '--deps', 'shared');
  expect(await nexus.listTasks(worktreeOf(a, 'topic').context, {})).toMatchObject({
    tasks: [{ private: false }, { private: true, blocked: true }],
  });

  await nexus.startTasks(a.context, { id: 'secret-plan' });
  a.commit('Work');
  expect(a.git('log', '-1', '--format=%B')).toBe(`Work\n\nTask: ${uid}`);
  a.commit(`More\n\nCloses: ${uid}`);
  expect(await statusOf(a, 'secret-plan')).toBe('done');
  await sync(a);
  a.git('push', '--quiet', '--mirror');
  for (const repository of [a, origin.bare]) expect(everyObject(repository)).not.toMatch(/secret/i);
  for (const format of ['nexus', 'csv']) {
    expect(a.run(['export', format]).stdout).not.toMatch(/secret/i);
    expect(a.run(['export', format, '--private']).stdout).toContain('Secret plan');
  }
});

it('cannot be pointed at by a shared task', async () => {
  const sandbox = await project();
  await sandbox.create('Shared');
  await sandbox.create('Secret', { private: true });
  const attempts = [
    () => sandbox.create('New', { deps: ['secret'] }),
    () => nexus.editTasks(sandbox.context, { id: 'shared', parent: 'secret' }),
    () => nexus.relateTasks(sandbox.context, { id: 'shared', type: 'duplicates', other: 'secret' }),
    () =>
      nexus.runBatch(sandbox.context, {
        lines:
          '{"op":"create","title":"Hidden","private":true}\n{"op":"deps","id":"shared","add":["hidden"]}',
      }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ code: 'private_task' });
});

it('is published as it is now, without its history', async () => {
  const sandbox = await project();
  const { uid } = await sandbox.create('Rude name', { private: true, body: 'rude words' });
  await sandbox.create('Base', { private: true });
  await sandbox.create('Stays', { private: true, deps: ['rude-name'] });
  await nexus.renameTask(sandbox.context, { id: uid, title: 'Polite' });
  await nexus.editTasks(sandbox.context, { id: uid, body: 'kind words' });
  await nexus.setDeps(sandbox.context, { id: uid, add: ['base'] });
  await nexus.noteTask(sandbox.context, { id: uid, text: 'A note' });

  await expect(nexus.publishTasks(sandbox.context, { id: 'polite' })).rejects.toMatchObject({
    hint: expect.stringContaining('nexus publish polite base'),
  });
  await nexus.publishTasks(sandbox.context, { id: ['polite', 'base'] });
  expect(everyObject(sandbox)).not.toMatch(/rude|stays/i);
  for (const rebuilt of [false, true]) {
    if (rebuilt) rmSync(join(sandbox.dir, '.git/nexus/index'), { recursive: true });
    expect(await sandbox.show('polite')).toMatchObject({
      uid,
      private: false,
      body: 'kind words',
      deps: ['base'],
      dependants: ['stays'],
      notes: [{ text: 'A note' }],
    });
  }
  await expect(nexus.undoTransaction(sandbox.context, {})).rejects.toThrow('publishing cannot be undone');
});

it('is in the log, the diff, the past and undo, also within one transaction with a shared task', async () => {
  const sandbox = await project();
  await sandbox.create('Shared');
  await sandbox.create('Secret', { private: true });
  await nexus.finishTasks(sandbox.context, { id: ['shared', 'secret'] });
  await nexus.noteTask(sandbox.context, { id: 'secret', text: 'Last' });
  expect(
    (await nexus.transactionLog(sandbox.context, { limit: 2 })).map(({ operation, count }) => [
      operation,
      count,
    ]),
  ).toEqual([
    ['note', 1],
    ['done', 2],
  ]);
  expect((await nexus.diffTasks(sandbox.context, {})).map(({ id }) => id)).toEqual(['secret']);
  expect(await sandbox.ids('', { at: '~2' })).toEqual(['shared', 'secret']);

  const states = [];
  while (states.length < 3)
    states.push(await nexus.undoTransaction(sandbox.context, {}).then(() => sandbox.ids()));
  expect(states).toEqual([[], ['shared', 'secret'], ['shared']]);
  expect((await nexus.doctor(sandbox.context, {})).ok).toBe(true);
});

it.each(['nexus', 'markdown'] as const)('stays private through a %s export and import', async (format) => {
  const [from, to] = [await project(), await project()];
  await from.create('Shared');
  await from.create('Secret', { private: true });
  const { path } = await nexus.exportTasks(from.context, { format, path: '../out', private: true });
  await nexus.importTasks(to.context, { format, path: path! });
  expect([await to.ids(), await to.ids('is=private')]).toEqual([['shared', 'secret'], ['secret']]);
  expect(everyObject(to)).not.toMatch(/secret/i);
});

it('is the default after init --private, also for imports and after init is repeated', async () => {
  const origin = remote();
  const a = await origin.join('Ada', { private: true });
  a.json('init');
  a.json('tag', 'set', 'secret-label', '--color', 'f00');
  await a.create('Secret');
  await nexus.importTasks(a.context, {
    format: 'beads',
    path: a.write('../x.jsonl', '{"id":"x-1","title":"Secret import"}'),
  });
  a.git('push', '--quiet');
  expect([a.git('for-each-ref', 'refs/nexus'), (await a.ids('is=private')).length]).toEqual(['', 2]);

  await nexus.publishTasks(a.context, { id: (await a.create('Open')).id });
  await a.create('Secret again');
  a.git('push', '--quiet');
  expect(origin.bare.git('grep', '-h', '^title', REF)).toBe('title: Open');
  expect(everyObject(origin.bare)).not.toMatch(/secret/i);
  expect(a.json('tag', 'list').labels).toHaveLength(1);
});
