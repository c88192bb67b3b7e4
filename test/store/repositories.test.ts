import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { cleanEnv, eventsOf, project, REF, Sandbox } from '../support/sandbox.ts';

const REFTABLE_GIT = process.env.NEXUS_TEST_REFTABLE_GIT;

/** Single writes, a bulk write, history and undo, before and after a gc. Returns what git and Nexus then say. */
async function workIn(sandbox: Sandbox, gitArgs: string[] = []) {
  const { uid } = await sandbox.create('First', { body: 'text' });
  await nexus.createTasks(sandbox.context, { text: 'filler\n'.repeat(30), status: 'done' });
  sandbox.git(...gitArgs, 'gc', '--quiet', '--prune=now');
  await nexus.noteTask(sandbox.context, { id: 'first', text: 'after gc' });
  await nexus.finishTasks(sandbox.context, { id: 'first' });
  await nexus.undoTransaction(sandbox.context, {});
  return {
    ready: sandbox.json('ready').map(({ id }) => id),
    history: (await nexus.taskHistory(sandbox.context, { id: 'first' })).map(({ type }) => type),
    linesInGit: sandbox.git(...gitArgs, 'show', `${REF}:${eventsOf(uid)}`).split('\n').length,
    fsck: sandbox.exec('git', [...gitArgs, 'fsck', '--strict']).status,
    doctor: (await nexus.doctor(sandbox.context, {})).ok,
  };
}
const WORKS = {
  ready: ['first'],
  history: ['create', 'note', 'status', 'status'],
  linesInGit: 4,
  fsck: 0,
  doctor: true,
};

describe('works in', () => {
  it('a repository with no commits, and leaves git status alone', async () => {
    const sandbox = await project();
    sandbox.git('add', sandbox.write('staged.txt', 'x'));
    sandbox.write('untracked.txt', 'y');
    const state = () => [
      sandbox.git('status', '--porcelain=v2', '--branch', '--ignored'),
      sandbox.git('branch', '--all'),
      sandbox.git('ls-files', '--stage'),
    ];
    const before = state();
    expect(await workIn(sandbox)).toEqual(WORKS);
    expect(state()).toEqual(before);
    expect(sandbox.git('for-each-ref', '--format=%(refname)')).toBe(REF);
  });

  it('a subdirectory', async () => {
    expect(await workIn((await project()).at('deep/er'))).toEqual(WORKS);
  });

  it('a linked worktree, which shares the tasks at once', async () => {
    const main = await project();
    main.commit();
    main.git('worktree', 'add', '--quiet', '../linked');
    const linked = main.at('../linked');
    expect(await workIn(linked)).toEqual(WORKS);
    expect(await main.ids()).toEqual(['first']);
    expect([main.git('status', '--porcelain'), linked.git('status', '--porcelain')]).toEqual(['', '']);
  });

  it('a submodule, which has tasks of its own', async () => {
    const [outer, library] = [await project(), new Sandbox()];
    library.git('init', '--quiet');
    library.commit();
    outer.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.dir, 'vendor');
    const inner = outer.at('vendor');
    await nexus.initialize(inner.context, {});
    expect(await workIn(inner)).toEqual(WORKS);
    expect(await outer.ids()).toEqual([]);
  });

  it('a bare repository', async () => {
    expect(await workIn(await project('--bare'))).toEqual(WORKS);
  });

  it('a clone whose objects are in an alternate', async () => {
    const source = await project();
    await source.create('Borrowed', { status: 'done' });
    const clone = new Sandbox();
    clone.git('clone', '--quiet', '--shared', source.dir, '.');
    clone.git('update-ref', REF, source.tip());
    expect(clone.git('count-objects')).toMatch(/^0 objects/);
    await nexus.noteTask(clone.context, { id: 'borrowed', text: 'read from the alternate' });
    expect(await workIn(clone)).toEqual(WORKS);
  });

  it('a SHA-256 repository', async () => {
    const sandbox = await project('--object-format=sha256');
    expect(await workIn(sandbox)).toEqual(WORKS);
    expect(sandbox.tip()).toHaveLength(64);
  });

  it.skipIf(REFTABLE_GIT === undefined).each(['sha1', 'sha256'])(
    'a reftable repository with %s',
    async (hash) => {
      const sandbox = new Sandbox(undefined, {
        ...cleanEnv(),
        PATH: [REFTABLE_GIT, process.env.PATH].filter(Boolean).join(delimiter),
      });
      sandbox.git('init', '--quiet', '--ref-format=reftable', `--object-format=${hash}`);
      await nexus.initialize(sandbox.context, {});
      expect(await workIn(sandbox)).toEqual(WORKS);
      expect((await nexus.startTasks(sandbox.context, { id: 'first' }))[0]!.branch).toBe('main');
    },
  );

  it('a standalone folder', async () => {
    const sandbox = new Sandbox();
    expect(await nexus.initialize(sandbox.context, { standalone: true })).toMatchObject({
      outcome: 'created',
      standalone: true,
    });
    expect(await workIn(sandbox, ['--git-dir=.nexus'])).toEqual(WORKS);
    expect(await sandbox.at('below').ids()).toEqual(['first']);
    expect(readdirSync(sandbox.dir).toSorted()).toEqual(['.nexus', 'below']);
  });

  it('a repository that GIT_DIR names', async () => {
    const sandbox = await project();
    await sandbox.create('Elsewhere');
    expect(
      new Sandbox().run(['list', '--simple'], { env: { GIT_DIR: join(sandbox.dir, '.git') } }).stdout,
    ).toBe('elsewhere\n');
  });
});

it('does not trust a standalone store inside a checkout, and says how to bring it in', async () => {
  const sandbox = new Sandbox();
  await nexus.initialize(sandbox.context, { standalone: true });
  await sandbox.create('Early');
  sandbox.git('init', '--quiet');
  const { hint } = await sandbox.ids().catch((error) => error);
  sandbox.git(...hint.split('run: git ')[1].split(' '));
  expect(await sandbox.ids()).toEqual(['early']);
});

it('gives a shared repository’s group access to all that it writes', async () => {
  const sandbox = await project('--shared=group');
  const { uid } = await sandbox.create('Ours');
  const oid = sandbox.git('rev-parse', `${REF}:${eventsOf(uid)}`);
  const groupBits = (path: string) => statSync(join(sandbox.dir, '.git', path)).mode & 0o070;
  expect(
    [`objects/${oid.slice(0, 2)}`, 'nexus', 'nexus/index', 'nexus/index/manifest.json'].map(groupBits),
  ).toEqual([0o070, 0o070, 0o070, 0o060]);
});

it('refuses to write over a truncated object that it needs', async () => {
  const sandbox = await project();
  const { uid } = await sandbox.create('Hurt');
  const oid = sandbox.git('rev-parse', `${REF}:${eventsOf(uid)}`);
  const path = join(sandbox.dir, '.git/objects', oid.slice(0, 2), oid.slice(2));
  chmodSync(path, 0o644);
  writeFileSync(path, readFileSync(path).subarray(0, 40));
  const tip = sandbox.tip();
  expect(sandbox.run(['note', 'hurt', '-m', 'x'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(oid),
  });
  expect(sandbox.tip()).toBe(tip);
});

describe('the actor', () => {
  it('follows git’s config as it changes, through includes too', async () => {
    const sandbox = await project();
    const author = async () => (await sandbox.show((await sandbox.create('Task')).id)).author;
    expect(await author()).toBe('Ada');
    sandbox.git('config', 'user.name', 'Local');
    expect(await author()).toBe('Local');
    sandbox.git('config', 'include.path', '../who');
    expect(await author()).toBe('Local');
    sandbox.write('who', '[user]\nname = Included\n');
    expect(await author()).toBe('Included');
  });

  it('can be named, and authors the commit, whose message holds no user text', async () => {
    const sandbox = await project();
    const { uid } = JSON.parse(
      sandbox.run(['create', 'Secret plan', '--json'], { env: { NEXUS_AUTHOR: 'agent <agent@example.com>' } })
        .stdout,
    );
    expect(sandbox.git('log', '-1', '--format=%an|%ae|%s', REF)).toBe(
      `agent|agent@example.com|create ${uid}`,
    );
    expect(sandbox.git('log', '--format=%B', REF)).not.toMatch(/secret/i);
  });
});
