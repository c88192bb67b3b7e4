import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { project, REF } from '../support/sandbox.ts';

const DAY = 24 * 3600 * 1000;

describe('undo', () => {
  it('brings appended text back after a replacement, and the history has every version', async () => {
    const sandbox = await project();
    await sandbox.create('Doc', { body: 'start' });
    for (const change of [{ append: 'one' }, { append: 'two' }, { body: 'replaced' }])
      await nexus.editTasks(sandbox.context, { id: 'doc', ...change });
    const tip = sandbox.tip();
    await nexus.undoTransaction(sandbox.context, {});

    expect((await sandbox.show('doc')).body).toBe('start\n\none\n\ntwo');
    expect(sandbox.git('rev-parse', `${REF}^`)).toBe(tip);
    expect(await nexus.taskHistory(sandbox.context, { id: 'doc' })).toMatchObject([
      { type: 'create', text: 'start' },
      { type: 'body', to: 'one' },
      { type: 'body', to: 'two' },
      { type: 'body', from: 'start\n\none\n\ntwo', to: 'replaced' },
      { type: 'body', from: 'replaced', to: 'start\n\none\n\ntwo' },
    ]);
  });

  it('steps back each time, down to the creation, and can be redone', async () => {
    const sandbox = await project();
    await sandbox.create('Doc');
    await nexus.renameTask(sandbox.context, { id: 'doc', title: 'Manual' });
    await nexus.removeTasks(sandbox.context, { id: 'manual' });
    const states = [];
    let last;
    while (states.length < 3) {
      last = await nexus.undoTransaction(sandbox.context, {});
      states.push(await sandbox.ids());
    }
    expect(states).toEqual([['manual'], ['doc'], []]);
    await expect(nexus.undoTransaction(sandbox.context, {})).rejects.toMatchObject({
      code: 'nothing_to_undo',
    });
    await nexus.undoTransaction(sandbox.context, { transaction: last!.transaction.slice(0, 8) });
    expect(await sandbox.ids()).toEqual(['doc']);
  });

  it('takes only this actor’s change, in this worktree', async () => {
    const main = await project();
    main.commit();
    main.git('worktree', 'add', '--quiet', '../linked');
    await main.create('Mine');
    await nexus.createTask(main.as('agent'), { title: 'Agent' });
    await main.at('../linked').create('Linked');
    await nexus.undoTransaction(main.context, {});
    expect(await main.ids()).toEqual(['agent', 'linked']);
  });

  it('refuses, whole, where a value has changed since', async () => {
    const sandbox = await project();
    await nexus.createTasks(sandbox.context, { text: 'a\nb' });
    await nexus.finishTasks(sandbox.context, { id: ['a', 'b'] });
    await nexus.cancelTasks(sandbox.as('Bo'), { id: 'b' });
    const tip = sandbox.tip();
    await expect(nexus.undoTransaction(sandbox.context, {})).rejects.toMatchObject({
      code: 'changed_since',
      message: 'the status of b has changed since, by Bo',
    });
    expect(sandbox.tip()).toBe(tip);
  });

  it('keeps a later change to another value, and refuses to bring back a cycle', async () => {
    const sandbox = await project();
    await sandbox.create('a');
    await sandbox.create('b', { deps: ['a'] });
    await nexus.setDeps(sandbox.context, { id: 'b', deps: [] });
    await nexus.setPriority(sandbox.context, { id: 'a', priority: 'high' });
    await nexus.setDeps(sandbox.as('Bo'), { id: 'a', add: ['b'] });
    await nexus.undoTransaction(sandbox.context, {});
    expect(await sandbox.show('a')).toMatchObject({ priority: 'normal', deps: ['b'] });
    await expect(nexus.undoTransaction(sandbox.context, {})).rejects.toMatchObject({ code: 'cycle' });
  });
});

async function threeDays() {
  const sandbox = await project();
  await sandbox.create('Base');
  await sandbox.create('Doc');
  sandbox.exec('git', ['commit', '--allow-empty', '-m', 'release'], {
    env: { GIT_COMMITTER_DATE: '2030-06-10T18:00:00Z' },
  });
  sandbox.time += DAY;
  await nexus.setDeps(sandbox.as('agent'), { id: 'doc', add: ['base'] });
  sandbox.time += DAY;
  await nexus.finishTasks(sandbox.context, { id: 'doc', note: 'Written.' });
  return sandbox;
}

it('filters a task’s history', async () => {
  const sandbox = await threeDays();
  const types = async (filter) =>
    (await nexus.taskHistory(sandbox.context, { id: 'doc', ...filter })).map(({ type }) => type).join();
  expect(await types({})).toBe('create,deps,status,note');
  expect(await types({ author: 'AGENT' })).toBe('deps');
  expect(await types({ type: ['note', 'create'], reverse: true })).toBe('note,create');
  expect(await types({ since: 'yesterday', until: 'yesterday' })).toBe('deps');
  expect(await types({ limit: 2 })).toBe('status,note');
});

it('logs transactions and compares any two times', async () => {
  const sandbox = await threeDays();
  const log = await nexus.transactionLog(sandbox.context, {});
  expect(log.map(({ operation }) => operation)).toEqual(['done', 'deps', 'create', 'create', 'init']);
  expect(log[1]).toMatchObject({
    author: 'agent',
    tasks: [{ id: 'doc', changes: [{ type: 'deps', from: null, to: 'base' }] }],
  });
  expect(await nexus.transactionLog(sandbox.context, { since: 'yesterday', author: 'ada' })).toEqual([
    log[0],
  ]);

  const types = async (from?, to?) =>
    (await nexus.diffTasks(sandbox.context, { from, to }))
      .flatMap(({ changes }) => changes.map(({ type }) => type))
      .toSorted()
      .join();
  expect(await types()).toBe('note,status');
  expect(await types('HEAD', 'yesterday')).toBe('deps');
  expect(await types(`${log[1]!.transaction}~`, log[1]!.transaction)).toBe('deps');
  expect(await types('2020-01-01')).toBe('create,create');
});

it('reads the past without disturbing the present', async () => {
  const sandbox = await threeDays();
  for (const at of ['~2', 'HEAD', '2030-06-10', `${REF}~2`])
    expect(await nexus.showTask(sandbox.context, { id: 'doc', at })).toMatchObject({
      status: 'todo',
      deps: [],
    });
  expect(await sandbox.ids('is=blocked', { at: 'yesterday' })).toEqual(['doc']);
  expect(await sandbox.ids()).toEqual(['base']);
  for (const at of ['nonsense', '2020-01-01', '--all'])
    await expect(sandbox.ids('', { at })).rejects.toMatchObject({ code: 'unknown_revision' });
});
