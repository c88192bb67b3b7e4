import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { repositoryOf } from '../../lib/store/context.ts';
import { write } from '../../lib/store/write.ts';
import { project, REF } from '../support/sandbox.ts';

const times = (count: number) => Array.from({ length: count }, (_, n) => n);

it('loses none of 10 changes from each of 16 processes, while others read', async () => {
  const sandbox = await project();
  await sandbox.create('Busy');
  const writers = times(16).map(async (writer) => {
    const outcomes = [];
    for (const n of times(10))
      outcomes.push(
        await (
          n % 2
            ? sandbox.start('create', `Task ${writer} ${n}`)
            : sandbox.start('note', 'busy', '-m', `${writer} ${n}`)
        ).done,
      );
    return outcomes;
  });
  const readers = times(2).map(async () => {
    const outcomes = [];
    while (outcomes.length < 15) outcomes.push(await sandbox.start('list', '--json').done);
    return outcomes;
  });
  const outcomes = (await Promise.all([...writers, ...readers])).flat();
  expect(outcomes.filter(({ status, stderr }) => status !== 0 || stderr !== '')).toEqual([]);
  expect(await sandbox.ids()).toHaveLength(81);
  expect(new Set((await sandbox.show('busy')).notes.map(({ text }) => text)).size).toBe(80);
  expect((await nexus.doctor(sandbox.context, {})).ok).toBe(true);
  expect(sandbox.exec('git', ['fsck', '--strict', '--no-dangling'])).toMatchObject({ status: 0, stdout: '' });
});

it('lands both a status and a note that are made at once, 50 times', async () => {
  const sandbox = await project();
  await sandbox.create('Busy');
  for (const round of times(50)) {
    const status = round % 2 ? 'in-review' : 'in-progress';
    const outcomes = await Promise.all([
      sandbox.start('status', 'busy', status).done,
      sandbox.start('note', 'busy', '-m', `round ${round}`).done,
    ]);
    expect(outcomes).toMatchObject([
      { status: 0, stderr: '' },
      { status: 0, stderr: '' },
    ]);
    expect(await sandbox.show('busy')).toMatchObject({ status, notes: { length: round + 1 } });
  }
});

it('runs a change again when the ref moves under it', async () => {
  const sandbox = await project();
  const { uid } = await sandbox.create('Raced');
  let runs = 0;
  await write(sandbox.context, { operation: 'test' }, async (transaction) => {
    if (runs++ === 0) sandbox.plant({ 'from-elsewhere': 'x' });
    await transaction.load([uid]);
    transaction.set(uid, { priority: 'high' });
  });
  expect(runs).toBe(2);
  expect((await sandbox.show('raced')).priority).toBe('high');
  expect(sandbox.stored('from-elsewhere').toString()).toBe('x');
});

it('gets past the locks of a writer and of a git that died', async () => {
  const sandbox = await project();
  sandbox.write('.git/nexus/lock', String(spawnSync('git', ['--version']).pid));
  utimesSync(sandbox.write(`.git/${REF}.lock`, ''), 1, 1);
  expect(sandbox.run(['create', 'Alive'])).toMatchObject({ status: 0, stderr: '' });
  expect(await sandbox.ids()).toEqual(['alive']);
});

it('reads while a writer holds the lock', async () => {
  const sandbox = await project();
  await sandbox.create('Visible');
  const seen = await write(
    sandbox.context,
    { operation: 'test' },
    () => sandbox.run(['list', '--simple']).stdout,
  );
  expect(seen).toBe('visible\n');
});

it('wakes `ready --wait` when a task is unblocked, and gives up at its timeout', async () => {
  const sandbox = await project();
  await sandbox.create('First', { status: 'in-progress' });
  await sandbox.create('Second', { deps: ['first'] });
  const { done } = sandbox.start('ready', '--wait', '--simple');
  expect(sandbox.run(['ready', '--wait', '--timeout', '1s']).status).toBe(3);
  await nexus.finishTasks(sandbox.context, { id: 'first' });
  expect(await done).toMatchObject({ status: 0, stdout: 'second\n' });
});

it.runIf(process.platform === 'linux')(
  'leaves no process and no open file behind after 200 commands',
  async () => {
    const sandbox = await project();
    await nexus.createTasks(sandbox.context, {
      text: times(40)
        .map((n) => `Task ${n}`)
        .join('\n'),
    });
    const commands = [
      ['list'],
      ['log'],
      ['history', 'task-1'],
      ['show', 'missing'],
      ['note', 'task-2', '-m', 'x'],
      ['diff', '~1'],
      ['doctor'],
      ['export', 'nexus'],
    ];
    for (const n of times(200)) sandbox.run(commands[n % commands.length]!);

    const openFiles = readdirSync('/proc/self/fd').length;
    for (let round = 0; round < 20; round++)
      await Promise.all([
        nexus.doctor(sandbox.context, {}),
        sandbox.create('More'),
        sandbox.show('missing').catch(() => {}),
      ]);
    expect(readdirSync('/proc/self/fd').length).toBeLessThanOrEqual(openFiles + 2);

    const { gitDir } = repositoryOf(sandbox.context);
    const ours = spawnSync('ps', ['-A', '-o', 'args'])
      .stdout.toString()
      .split('\n')
      .filter((line) => line.includes(gitDir));
    expect(ours).toEqual([]);
    expect(() => readFileSync(`${gitDir}/nexus/lock`)).toThrow('ENOENT');
  },
);
