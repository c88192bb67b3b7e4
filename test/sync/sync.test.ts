import { renameSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { anyEdit, applyEdit } from '../support/random-edits.ts';
import { eventsOf, REF } from '../support/sandbox.ts';
import { person, remote, serveOverHttp, statusOf, sync, worktreeOf } from '../support/team.ts';

let server;
beforeAll(async () => {
  server = await serveOverHttp(process.env.NEXUS_TEST_SCRATCH!);
});
afterAll(() => server.stop());

const times = (count: number) => Array.from({ length: count }, (_, n) => n);
const EXCHANGES = { syncTasks: nexus.syncTasks, pullTasks: nexus.pullTasks, pushTasks: nexus.pushTasks };

describe.each(['a path', 'HTTP'])('over %s', (transport) => {
  const host = () => remote(transport === 'HTTP' ? server : undefined);
  async function pair() {
    const origin = host();
    return { origin, a: await origin.join('Ada'), b: await origin.join('Bo') };
  }

  it('a clone that is behind pushes, and both end with everything', async () => {
    const { a, b } = await pair();
    for (const n of times(8)) await a.create(`Task ${n}`);
    expect((await nexus.pushTasks(a.context, {})).sent).toMatchObject({
      remote: 'origin',
      created: 8,
      updated: 0,
    });
    await b.create('Ninth');
    expect(await nexus.pushTasks(b.context, {})).toMatchObject({
      received: { created: 8 },
      sent: { created: 1, ids: ['ninth'] },
    });
    await nexus.pullTasks(a.context, {});
    expect([(await a.ids()).length, (await b.ids()).length]).toEqual([9, 9]);
    expect(a.run(['sync'])).toEqual({
      status: 0,
      stdout: 'received\torigin\t0\t0\nsent\torigin\t0\t0\n',
      stderr: '',
    });
  });

  it('links made offline, between tasks with the same titles, point where their authors meant', async () => {
    const { a, b } = await pair();
    const chains = [];
    for (const clone of [a, b]) {
      const steps = times(50).map((n) =>
        JSON.stringify({ op: 'create', title: `Step ${n}`, deps: n > 0 ? [`step-${n - 1}`] : [] }),
      );
      chains.push(
        (await nexus.runBatch(clone.context, { lines: steps.join('\n') })).map((task) => task['uid']),
      );
    }
    await sync(a, b, a);
    const { tasks } = await nexus.listTasks(a.context, {});
    const uidOf = new Map(tasks.map(({ id, uid }) => [id, uid]));
    const depsOf = new Map(tasks.map(({ uid, deps }) => [uid, deps.map((id) => uidOf.get(id))]));
    expect(uidOf.size).toBe(100);
    for (const chain of chains)
      expect(chain.slice(1).map((uid) => depsOf.get(uid))).toEqual(chain.slice(0, -1).map((uid) => [uid]));
  });

  it.each(['A first', 'B first'])(
    'children and notes added to one epic offline all land, %s',
    async (order) => {
      const { a, b } = await pair();
      await a.create('Epic');
      await sync(a, b);
      for (const clone of [a, b]) {
        await clone.create('Child', { parent: 'epic' });
        await nexus.noteTask(clone.context, { id: 'epic', text: 'Mine' });
      }
      await (order === 'A first' ? sync(a, b, a) : sync(b, a, b));
      for (const clone of [a, b])
        expect(await clone.show('epic')).toMatchObject({ children: { length: 2 }, notes: { length: 2 } });
    },
  );

  it.each([[[]], [['--depth', '1']], [['--single-branch']], [['--filter=blob:none']]])(
    'a clone made with %j adopts the tasks',
    async (args) => {
      const { origin, a } = await pair();
      await a.create('Existing');
      await sync(a);
      const fresh = origin.clone('Cy', ...args);
      expect(fresh.run(['list']).stderr).toContain('Run `nexus init`');
      expect(await nexus.initialize(fresh.context, {})).toMatchObject({ outcome: 'adopted', tasks: 1 });
      expect(fresh.tip()).toBe(a.tip());

      await nexus.noteTask(a.context, { id: 'existing', text: 'Later' });
      await sync(a);
      fresh.git('fetch', '--quiet');
      await nexus.noteTask(fresh.context, { id: 'existing', text: 'Answer' });
      await sync(fresh, a);
      expect((await a.show('existing')).notes).toHaveLength(2);
    },
  );

  it('plain git push and pull carry tasks and notes', async () => {
    const { origin, a, b } = await pair();
    await a.create('Travels');
    const sha = a.commit('Work\n\nTask: travels');
    expect(a.exec('git', ['push', '--quiet'])).toMatchObject({
      status: 0,
      stderr: 'nexus: sent the tasks to origin\n',
    });
    expect(origin.bare.git('notes', '--ref=nexus', 'show', sha)).toBe('Task: travels (Travels)');
    b.git('pull', '--quiet');
    expect(b.git('log', '-1', '--notes=nexus', '--format=%N')).toBe('Task: travels (Travels)');

    // With no code to push or pull, and with a refspec that passes over ours.
    for (const command of [
      ['fetch'],
      ['pull'],
      ['pull', 'origin', 'main'],
      ['pull', '--rebase', 'origin', 'main'],
    ]) {
      const { id } = await a.create(command.join(' '));
      a.git('push', '--quiet');
      b.git(...command);
      expect(b.run(['list', '--simple']).stdout).toContain(`${id}\n`);
    }
    expect(b.json('status').unsynced).toBe(0);
  });

  it('a dry run, or a push to another remote, sends nothing', async () => {
    const { origin, a } = await pair();
    const other = host();
    a.git('remote', 'add', 'other', other.url);
    a.git('config', 'alias.try', 'push -vn');
    await a.create('Stays');
    for (const args of [
      ['push', '--dry-run'],
      ['push', '-n', 'origin', 'main'],
      ['try'],
      ['push', 'other', 'main:topic'],
    ])
      a.git(...args);
    expect([origin, other].map(({ bare }) => bare.git('for-each-ref', 'refs/nexus'))).toEqual(['', '']);
    expect(a.json('status').unsynced).toBe(1);
  });

  it('a host that takes only branches gets one, and other clones find it', async () => {
    const { origin, a, b } = await pair();
    origin.bare.write(
      'hooks/update',
      '#!/bin/sh\ncase $1 in refs/heads/*) ;; *) echo "only branches"; exit 1 ;; esac\n',
      0o755,
    );
    await a.create('Travels');
    const sha = a.commit('Work\n\nCloses: travels');
    expect(a.exec('git', ['push', '--quiet'])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('nexus push --use-branch'),
    });
    expect(a.run(['sync'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/only branches[^]*nexus push --use-branch/),
    });

    a.json('push', '--use-branch');
    b.git('pull', '--quiet');
    await b.create('Answer');
    b.git('push', '--quiet');
    const fresh = await origin.join('Cy');
    expect((await fresh.ids('', { all: true })).toSorted()).toEqual(['answer', 'travels']);
    expect(fresh.git('notes', '--ref=nexus', 'show', sha)).toBe('Closes: travels (Travels)');
    expect(origin.bare.git('for-each-ref', '--format=%(refname)')).toBe(
      'refs/heads/main\nrefs/heads/nexus-tasks',
    );
  });

  it('a ref that was deleted or rewound on the remote is restored', async () => {
    const { origin, a } = await pair();
    await a.create('One');
    await sync(a);
    for (const damage of [
      ['-d', REF],
      [REF, `${REF}~1`],
    ]) {
      origin.bare.git('update-ref', ...damage);
      await sync(a);
      expect(origin.bare.tip()).toBe(a.tip());
    }
  });

  it('pushes that race all land', async () => {
    const origin = host();
    const clones = await Promise.all(times(5).map((n) => origin.join(`User${n}`, { hooks: false })));
    for (const [n, clone] of clones.entries()) await clone.create(`From ${n}`);
    const outcomes = await Promise.all(clones.map((clone) => clone.start('push').done));
    expect(outcomes.filter(({ status }) => status !== 0)).toEqual([]);
    expect(await (await origin.join('Last')).ids()).toHaveLength(5);
  });

  it('of machines that claim through the remote at once, one wins', async () => {
    const origin = host();
    const first = await origin.join('First');
    await nexus.createTasks(first.context, { text: 'prize\na\nb\nc\nd' });
    await sync(first);
    const clones = await Promise.all(times(4).map((n) => origin.join(`User${n}`, { hooks: false })));
    const race = (...args: string[]) =>
      Promise.all(clones.map((clone) => clone.start('claim', ...args, '--remote', '--json').done));

    const outcomes = await race('prize');
    expect(outcomes.map(({ status }) => status).toSorted((x, y) => x! - y!)).toEqual([0, 3, 3, 3]);
    const winner = `User${outcomes.findIndex(({ status }) => status === 0)}`;
    for (const clone of clones) expect((await clone.show('prize')).claim?.by).toBe(winner);
    expect((await race('--next')).map(({ stdout }) => JSON.parse(stdout).id as string).toSorted()).toEqual([
      'a',
      'b',
      'c',
      'd',
    ]);
  });

  it('a commit closes its task once, however many clones see it, and a pull closes too', async () => {
    const { origin, a, b } = await pair();
    await a.create('Job');
    await sync(a, b);
    const outsider = origin.clone('Outsider');
    outsider.commit('Do it\n\nCloses: job');
    outsider.git('push', '--quiet');
    for (const clone of [a, b]) clone.git('pull', '--quiet');
    expect([await statusOf(a, 'job'), await statusOf(b, 'job')]).toEqual(['done', 'done']);

    await nexus.reopenTasks(a.context, { id: 'job' });
    await sync(a, b, a);
    const late = await origin.join('Late');
    for (const clone of [a, b, late]) {
      expect(
        (await nexus.taskHistory(clone.context, { id: 'job', type: ['status'] })).map(({ to }) => to),
      ).toEqual(['done', 'todo']);
    }
  });

  it('an edit in one worktree shows in another, and goes with its push', async () => {
    const { origin, a, b } = await pair();
    const linked = worktreeOf(a, 'topic');
    await a.create('Shared');
    expect(await linked.ids()).toEqual(['shared']);
    linked.git('push', '--quiet', 'origin', 'topic');
    expect(origin.bare.tip()).toBe(a.tip());
    await b.create('Theirs');
    await sync(b);
    a.git('pull', '--quiet', 'origin', 'main');
    expect(await linked.ids()).toEqual(['shared', 'theirs']);
    expect([a, linked].map((tree) => tree.git('status', '--porcelain'))).toEqual(['', '']);
  });
});

it('a contributor pulls from upstream and pushes to a fork, which a maintainer pulls from', async () => {
  const [upstream, fork] = [remote(), remote()];
  const maintainer = await upstream.join('Maintainer');
  await maintainer.create('Wanted');
  await sync(maintainer);
  const contributor = await upstream.join('Contributor');
  contributor.git('remote', 'add', 'fork', fork.url);
  contributor.json('config', 'push-remote', 'fork');
  await nexus.noteTask(contributor.context, { id: 'wanted', text: 'On it' });
  contributor.git('push', '--quiet', 'fork', 'main:topic');
  await maintainer.create('Second');
  await sync(maintainer, contributor);
  expect([upstream.bare.tip(), fork.bare.tip()]).toEqual([maintainer.tip(), contributor.tip()]);

  expect((await nexus.pullTasks(maintainer.context, { remote: fork.bare.dir })).received.ids).toEqual([
    'wanted',
  ]);
  expect((await maintainer.show('wanted')).notes).toHaveLength(1);
});

it('follows a remote that is added after init, or renamed, and guesses no other', async () => {
  const [origin, sandbox] = [remote(), person('Ada')];
  sandbox.git('init', '--quiet');
  await nexus.initialize(sandbox.context, {});
  await sandbox.create('Early');
  await expect(sync(sandbox)).rejects.toMatchObject({ code: 'no_remote' });
  sandbox.commit();
  sandbox.git('remote', 'add', 'origin', origin.url);
  sandbox.git('push', '--quiet', 'origin', 'main:other');
  expect(origin.bare.tip()).toBe(sandbox.tip());

  sandbox.git('remote', 'rename', 'origin', 'home');
  expect((await nexus.syncTasks(sandbox.context, {})).sent?.remote).toBe('home');
  sandbox.git('remote', 'remove', 'home');
  sandbox.git('remote', 'add', 'origin', remote().url);
  await expect(sync(sandbox)).rejects.toMatchObject({ code: 'no_remote' });
});

it('syncs with a remote that has no refs at all, and lets a mirror push through', async () => {
  const [bare, sandbox] = [person('Host'), person('Ada')];
  bare.git('init', '--quiet', '--bare');
  sandbox.git('clone', '--quiet', bare.dir, '.');
  await nexus.initialize(sandbox.context, {});
  await sync(sandbox);
  await sandbox.create('Mirrored');
  sandbox.commit();
  sandbox.git('push', '--quiet', '--mirror');
  expect([bare.tip(), sandbox.notices]).toEqual([sandbox.tip(), []]);
});

describe('trouble with the remote leaves the tasks whole', () => {
  it('when it is unreachable, or refuses the credentials', async () => {
    const origin = remote();
    const a = await origin.join('Ada');
    await a.create('Offline');
    const tip = a.tip();
    renameSync(origin.bare.dir, `${origin.bare.dir}.away`);
    await expect(sync(a)).rejects.toMatchObject({ code: 'remote_unreachable' });
    await expect(nexus.claimTask(a.context, { id: 'offline', remote: true })).rejects.toMatchObject({
      code: 'remote_unreachable',
    });
    a.git('remote', 'set-url', 'origin', `${server.url.replace('//', '//ada:hunter2@')}/locked/x.git`);
    const { status, stderr } = a.run(['sync', '--json']);
    expect([status, JSON.parse(stderr).error.code, stderr.includes('hunter2'), a.tip()]).toEqual([
      1,
      'remote_denied',
      false,
      tip,
    ]);
  });

  it.each(['main', 'main:README.md'])('when its ref holds %s', async (garbage) => {
    const origin = remote();
    const a = await origin.join('Ada');
    await a.create('Whole');
    const tip = a.tip();
    origin.bare.git('update-ref', REF, origin.bare.git('rev-parse', garbage));
    await expect(sync(a)).rejects.toMatchObject({ code: 'damaged_remote' });
    expect(a.run(['list', '--simple'])).toMatchObject({
      stdout: 'whole\n',
      stderr: expect.stringContaining('not a Nexus store'),
    });
    expect(a.run(['list', '--simple']).stderr).toBe('');
    a.commit();
    expect(a.exec('git', ['push', '--quiet']).status).toBe(0);
    expect(a.tip()).toBe(tip);
  });

  it('when a peer sends a malformed event', async () => {
    const origin = remote();
    const a = await origin.join('Ada');
    const { uid } = await a.create('Hurt');
    await a.create('Fine');
    await sync(a);
    origin.bare.plant({
      [eventsOf(uid)]: `${a.stored(eventsOf(uid)).toString()}{"v":1,"type":"set","set":7}\n`,
    });
    await sync(a);
    expect([await a.ids(), a.notices]).toEqual([
      ['hurt', 'fine'],
      [expect.stringContaining(`1 malformed event(s) in ${eventsOf(uid)}`)],
    ]);
  });
});

it('brings five clones with skewed clocks to one tree that holds every acknowledged change', async () => {
  const step = fc.record({
    clone: fc.nat(4),
    edit: anyEdit,
    exchange: fc.constantFrom('', '', '', 'syncTasks', 'pullTasks', 'pushTasks'),
  });
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 70, maxLength: 80 }),
    fc.shuffledSubarray(times(5), { minLength: 5 }),
    async (steps, order) => {
      const origin = remote();
      const clones = await Promise.all(times(5).map((n) => origin.join(`User${n}`, { hooks: false })));
      for (const [n, clone] of clones.entries())
        clone.context.now = () => Date.now() + (n - 2) * 400 * 24 * 3600 * 1000;
      const lines = (clone) => clone.exec('git', ['grep', '-h', '', REF, '--', '*.jsonl']).stdout.split('\n');
      const acknowledged = new Set();
      for (const { clone: n, edit, exchange } of steps) {
        await applyEdit(clones[n]!, edit);
        for (const line of lines(clones[n])) acknowledged.add(line);
        if (exchange) await EXCHANGES[exchange](clones[n]!.context, {});
      }
      await sync(...[...order, ...order].map((n) => clones[n]!));
      expect(new Set([...clones, origin.bare].map((clone) => clone.tree())).size).toBe(1);
      expect(new Set(lines(clones[0]))).toEqual(acknowledged);
      expect(origin.bare.exec('git', ['fsck', '--strict']).status).toBe(0);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 3, endOnFailure: true });
});
