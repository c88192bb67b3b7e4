import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { project } from '../support/sandbox.ts';

const DAY = 24 * 3600 * 1000;

describe('ids', () => {
  it('are slugs, with a suffix once taken, and answer to aliases and uid prefixes', async () => {
    const sandbox = await project();
    const [first, second] = [await sandbox.create('Fix login'), await sandbox.create('Fix login')];
    expect([first.id, second.id]).toEqual(['fix-login', `fix-login-${second.uid.slice(0, 6)}`]);
    await sandbox.create('Waits', { deps: ['fix-login'] });

    expect((await nexus.renameTask(sandbox.context, { id: 'fix-login', title: 'Repair sign-in' })).id).toBe(
      'repair-sign-in',
    );
    expect((await sandbox.show('waits')).deps).toEqual(['repair-sign-in']);
    for (const name of ['fix-login', 'REPAIR-SIGN-IN', first.uid, first.uid.slice(0, 6)])
      expect((await sandbox.show(name)).uid).toBe(first.uid);
    expect((await sandbox.create('Fix login')).id).not.toBe('fix-login');
    expect(await nexus.renameTask(sandbox.context, { id: first.uid, title: 'Fix login' })).toMatchObject({
      id: 'fix-login',
    });
  });

  it('never match by a prefix, which gets a suggestion', async () => {
    const sandbox = await project();
    const { uid } = await sandbox.create('Fix login');
    await expect(sandbox.show('fix-log')).rejects.toMatchObject({
      code: 'unknown_id',
      data: { candidates: ['fix-login'] },
    });
    await expect(sandbox.show(uid.slice(0, 5))).rejects.toMatchObject({ code: 'unknown_id' });
    await expect(sandbox.create('Other', { id: 'Fix-Login' })).rejects.toMatchObject({ code: 'id_taken' });
  });
});

describe('ready', () => {
  it('orders by priority, then creation', async () => {
    const sandbox = await project();
    for (const [title, priority] of [
      ['d', 'low'],
      ['b', 'normal'],
      ['c', 'normal'],
      ['a', 'urgent'],
    ])
      await sandbox.create(title!, { priority });
    expect(await sandbox.ready()).toEqual(['a', 'b', 'c', 'd']);
  });

  it('waits for dependencies, a blocked parent, open children and a deferral', async () => {
    const sandbox = await project();
    await sandbox.create('base');
    await sandbox.create('epic', { deps: ['base'] });
    await sandbox.create('child', { parent: 'epic' });
    await sandbox.create('grandchild', { parent: 'child' });
    await sandbox.create('later', { defer: 'tomorrow' });
    expect(await sandbox.ready()).toEqual(['base']);

    expect(await nexus.finishTasks(sandbox.context, { id: 'base' })).toMatchObject([
      { unblocked: ['epic', 'child', 'grandchild'] },
    ]);
    expect(await sandbox.ready()).toEqual(['grandchild']);
    await nexus.finishTasks(sandbox.context, { id: ['grandchild', 'child'] });
    sandbox.time += DAY;
    expect(await sandbox.ready()).toEqual(['epic', 'later']);
  });

  it('is held up by a canceled dependency, but not by a deleted one or a mere link', async () => {
    const sandbox = await project();
    await sandbox.create('base');
    await sandbox.create('waits', { deps: ['base'] });
    await sandbox.create('linked');
    await nexus.relateTasks(sandbox.context, { id: 'linked', type: 'discovered-from', other: 'base' });
    expect(await nexus.cancelTasks(sandbox.context, { id: 'base' })).toMatchObject([{ waiting: ['waits'] }]);
    expect(await sandbox.ready()).toEqual(['linked']);
    expect(
      (await nexus.doctor(sandbox.context, {})).checks.find(({ name }) => name === 'canceled')!.findings[0]!
        .hint,
    ).toContain('nexus deps waits --remove base');

    expect(await nexus.removeTasks(sandbox.context, { id: 'base' })).toMatchObject([
      { unblocked: ['waits'] },
    ]);
    expect(await sandbox.show('waits')).toMatchObject({ ready: true, deps: [] });
    await expect(sandbox.show('base')).rejects.toMatchObject({ code: 'deleted' });
  });
});

it('refuses a cycle with its path, through parents too, and allows one sibling to wait for another', async () => {
  const sandbox = await project();
  await sandbox.create('a');
  await sandbox.create('b', { deps: ['a'] });
  await sandbox.create('c', { deps: ['b'] });
  await sandbox.create('kid', { parent: 'c' });
  await sandbox.create('sibling', { parent: 'c', deps: ['kid'] });
  const tip = sandbox.tip();
  const pathOf = (attempt) =>
    attempt.then(
      () => 'allowed',
      (error) => error.data.path?.join(' '),
    );

  expect(await pathOf(nexus.setDeps(sandbox.context, { id: 'a', add: ['c'] }))).toBe('a c b a');
  expect(await pathOf(nexus.setDeps(sandbox.context, { id: 'a', add: ['a'] }))).toBe('a a');
  expect(await pathOf(nexus.setDeps(sandbox.context, { id: 'a', add: ['kid'] }))).toBe('a kid c b a');
  expect(await pathOf(nexus.setDeps(sandbox.context, { id: 'kid', add: ['c'] }))).toBe('kid c kid');
  expect(await pathOf(nexus.setDeps(sandbox.context, { id: 'c', add: ['kid'] }))).toBe('c kid c');
  expect(await pathOf(nexus.editTasks(sandbox.context, { id: 'c', parent: 'kid' }))).toBe('c kid c');
  expect(await pathOf(sandbox.create('new', { parent: 'a', deps: ['b'] }))).toBe('a new b a');
  expect(sandbox.tip()).toBe(tip);
});

it('writes nothing for a call that changes nothing', async () => {
  const sandbox = await project();
  await sandbox.create('other');
  await sandbox.create('one', { tags: ['Bug'], deps: ['other'], fields: { team: 'web' } });
  await nexus.relateTasks(sandbox.context, { id: 'one', type: 'related', other: 'other' });
  const [tip, { context }] = [sandbox.tip(), sandbox];
  const results = [
    await nexus.setTags(context, { id: 'one', add: ['bug'], remove: ['absent'] }),
    await nexus.setDeps(context, { id: 'one', deps: ['other'] }),
    await nexus.setStatus(context, { id: 'one', status: 'todo' }),
    await nexus.editTasks(context, { id: 'one', fields: { team: 'web', absent: null }, due: null }),
    await nexus.renameTask(context, { id: 'one', title: 'one' }),
    await nexus.relateTasks(context, { id: 'other', type: 'related', other: 'one' }),
  ];
  expect(results.flat().map(({ changed }) => changed)).toEqual([false, false, false, false, false, false]);
  expect(sandbox.tip()).toBe(tip);
});

it('adds, edits and removes notes and links', async () => {
  const sandbox = await project();
  await sandbox.create('one');
  await sandbox.create('two');
  for (const text of ['first', 'second', 'third'])
    await nexus.noteTask(sandbox.as('agent'), { id: 'one', text });
  await nexus.noteTask(sandbox.context, { id: 'one', edit: 3, text: 'last' });
  await nexus.noteTask(sandbox.context, { id: 'one', remove: 1 });
  expect((await sandbox.show('one')).notes).toMatchObject([
    { author: 'agent', text: 'second' },
    { author: 'agent', text: 'last' },
  ]);
  await expect(nexus.noteTask(sandbox.context, { id: 'one', remove: 3 })).rejects.toThrow(
    'there is no note 3',
  );

  await nexus.relateTasks(sandbox.context, { id: 'one', type: 'related', other: 'two' });
  expect((await sandbox.show('two')).related).toEqual([{ type: 'related', id: 'one', direction: 'in' }]);
  await nexus.relateTasks(sandbox.context, { id: 'two', type: 'related', other: 'one', remove: true });
  expect((await sandbox.show('one')).related).toEqual([]);
});

it('changes every task that a query names, in one transaction', async () => {
  const sandbox = await project();
  await nexus.createTasks(sandbox.context, { text: 'a\nb', tags: ['q3'] });
  await sandbox.create('closed', { tags: ['q3'], status: 'done' });
  expect(
    await nexus.setTags(sandbox.context, { where: 'tags=q3', add: ['q4'], remove: ['q3'] }),
  ).toHaveLength(2);
  expect(await sandbox.ids('tags=q3', { all: true })).toEqual(['closed']);
  await nexus.undoTransaction(sandbox.context, {});
  expect(await sandbox.ids('tags=q3')).toEqual(['a', 'b']);
  await expect(nexus.setPriority(sandbox.context, { where: ' ', priority: 'low' })).rejects.toThrow(
    'the query is empty',
  );
});

it('creates a task for each unindented line, in order, or none', async () => {
  const sandbox = await project();
  await expect(nexus.createTasks(sandbox.context, { text: `fine\n${'x'.repeat(1001)}` })).rejects.toThrow(
    /^line 2: the title has 1001/,
  );
  expect(await sandbox.ids()).toEqual([]);
  await nexus.createTasks(sandbox.context, {
    text: '\r\nZebra\r\n    line one\r\n\r\n      indented\r\n\r\nMango\r\nApple\r\n',
  });
  expect(await sandbox.ids()).toEqual(['zebra', 'mango', 'apple']);
  expect((await sandbox.show('zebra')).body).toBe('line one\n\n  indented');
});

it('runs a batch as one transaction in which later lines see earlier ones', async () => {
  const sandbox = await project();
  const steps = [
    { op: 'create', title: 'Epic' },
    { op: 'create', title: 'Part', parent: 'epic' },
    { op: 'note', id: 'part', text: 'one' },
    { op: 'note', id: 'part', text: 'two' },
    { op: 'done', id: 'part' },
  ].map((step) => JSON.stringify(step));
  const tip = sandbox.tip();
  await expect(
    nexus.runBatch(sandbox.context, { lines: [...steps, '{"op":"note","id":"part","txt":"x"}'].join('\n') }),
  ).rejects.toThrow("line 6: there is no input 'txt'");
  await nexus.runBatch(sandbox.context, { lines: steps.join('\n'), dryRun: true });
  expect([sandbox.tip(), await sandbox.ids()]).toEqual([tip, []]);

  expect((await nexus.runBatch(sandbox.context, { lines: steps.join('\n') })).at(-1)).toMatchObject({
    id: 'part',
    status: 'done',
  });
  expect((await sandbox.show('part')).notes.map(({ text }) => text)).toEqual(['one', 'two']);
  expect(sandbox.git('rev-parse', `${sandbox.tip()}^`)).toBe(tip);
});

it('keeps a catalogue of labels beside the tags in use', async () => {
  const sandbox = await project();
  await sandbox.create('a', { tags: ['bug', 'ui'] });
  await sandbox.create('b', { tags: ['Bug'], status: 'done' });
  await nexus.setLabel(sandbox.context, { name: 'bug', color: 'D73A4A', description: 'It used to work' });
  await expect(nexus.setLabel(sandbox.context, { name: 'bug', color: 'url(x)' })).rejects.toThrow(
    'is not a colour',
  );
  expect((await nexus.listLabels(sandbox.context, {})).labels).toEqual([
    { name: 'bug', color: '#d73a4a', description: 'It used to work', open: 1, total: 2 },
    { name: 'ui', color: null, description: null, open: 1, total: 1 },
  ]);
});

it('lists a scoped task on its branch only, for as long as that exists', async () => {
  const sandbox = await project();
  sandbox.commit();
  sandbox.git('switch', '--quiet', '--create', 'topic');
  await sandbox.create('Local', { here: true });
  expect(await sandbox.ids()).toEqual(['local']);
  sandbox.git('switch', '--quiet', 'main');
  expect(await nexus.listTasks(sandbox.context, {})).toMatchObject({ tasks: [], elsewhere: 1 });
  expect([await sandbox.ids('', { repo: true }), await sandbox.ids('', { worktree: 'topic' })]).toEqual([
    ['local'],
    ['local'],
  ]);
  sandbox.git('branch', '--quiet', '-D', 'topic');
  expect(await sandbox.ids()).toEqual(['local']);
});
