import { execFileSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { asksForDryRun } from '../../lib/sync/hooks/dry-run.ts';
import { ROOT, type Sandbox } from '../support/sandbox.ts';
import { person, remote, statusOf, worktreeOf } from '../support/team.ts';

/** Every file below some paths, with its mode and content. */
function contentsOf(...paths: string[]) {
  const files = paths.flatMap((path) =>
    lstatSync(path).isDirectory()
      ? readdirSync(path, { recursive: true }).map((name) => join(path, String(name)))
      : [path],
  );
  return files
    .toSorted()
    .map((file) => [file, lstatSync(file).mode, lstatSync(file).isDirectory() || readFileSync(file, 'utf8')]);
}

const logOf = (sandbox: Sandbox) => join(sandbox.env.HOME, 'hook.log');
/** A hook's body: it logs its name and its stdin's first word, and fails while a file says so. */
const script = (name: string) =>
  `read -r word _; echo "${name} $word" >>"$HOME/hook.log"; test ! -e "$HOME/fail"`;

const SETUPS = {
  'plain hooks'(sandbox: Sandbox) {
    sandbox.write('.git/hooks/helper.sh', script('${0##*/}'));
    sandbox.write('.git/hooks/pre-push', '#!/bin/sh\n. "$(dirname "$0")/helper.sh"\n', 0o755);
    sandbox.write('tools/post-commit', `#!/bin/sh\n${script('post-commit')}\n`, 0o755);
    symlinkSync('../../tools/post-commit', join(sandbox.dir, '.git/hooks/post-commit'));
    sandbox.write('.git/hooks/pre-commit', '#!/bin/sh\necho "pre-commit " >>"$HOME/hook.log"\n', 0o755);
  },
  'husky 9'(sandbox: Sandbox) {
    for (const name of ['pre-commit', 'post-commit', 'pre-push'])
      sandbox.write(`.husky/${name}`, `${script(name).replace('_;', '_ || :;')}\n`);
    sandbox.exec(process.execPath, [join(ROOT, 'node_modules/husky/bin.js')]);
  },
  lefthook(sandbox: Sandbox) {
    const job = (name: string) =>
      `${name}:\n  scripts:\n    log.sh:\n      runner: sh\n      use_stdin: ${name === 'pre-push'}\n`;
    for (const name of ['pre-commit', 'post-commit', 'pre-push'])
      sandbox.write(`.lefthook/${name}/log.sh`, script(name), 0o755);
    sandbox.write('lefthook.yml', ['pre-commit', 'post-commit', 'pre-push'].map(job).join(''));
    sandbox.exec(process.env.NEXUS_TEST_LEFTHOOK!, ['install']);
  },
  'a global hooks path'(sandbox: Sandbox) {
    for (const name of ['pre-commit', 'post-commit', 'pre-push'])
      sandbox.write(`../global/${name}`, `#!/bin/sh\n${script(name)}\n`, 0o755);
    sandbox.git('config', '--global', 'core.hooksPath', join(sandbox.dir, '../global'));
  },
};

describe.each(Object.entries(SETUPS))('beside %s', (_, setUp) => {
  it('theirs run once, with their stdin and status, and uninstalling restores every byte', async () => {
    const origin = remote();
    const a = await origin.join('Ada', { hooks: false });
    setUp(a);
    const places = [
      join(a.dir, '.git/hooks'),
      join(a.dir, '.git/config'),
      join(a.env.HOME, '.gitconfig'),
      ...['.husky', '../global'].map((path) => join(a.dir, path)).filter(existsSync),
    ];
    const [before, status] = [contentsOf(...places), a.git('status', '--porcelain')];
    for (const time of [1, 2]) expect([time, a.json('hooks', 'install').installed]).toEqual([time, true]);
    expect(a.git('status', '--porcelain')).toBe(status);

    await a.create('Job');
    a.commit('Do it\n\nCloses: job', { 'job.txt': 'x' });
    writeFileSync(join(a.env.HOME, 'fail'), '');
    expect([a.exec('git', ['push']).status, origin.bare.git('for-each-ref', 'refs/nexus')]).toEqual([1, '']);
    renameSync(join(a.env.HOME, 'fail'), join(a.env.HOME, 'pass'));
    a.git('push');
    expect(readFileSync(logOf(a), 'utf8')).toBe(
      'pre-commit \npost-commit \npre-push refs/heads/main\npre-push refs/heads/main\n',
    );
    expect([await statusOf(a, 'job'), origin.bare.tip()]).toEqual(['done', a.tip()]);

    a.json('hooks', 'uninstall');
    expect(contentsOf(...places)).toEqual(before);
    expect(existsSync(join(a.dir, '.git/hooks-before-nexus'))).toBe(false);
  });
});

it('under a global hooks path, reaches linked worktrees and no other repository', async () => {
  const a = remote().clone('Ada');
  SETUPS['a global hooks path'](a);
  await nexus.initialize(a.context, {});
  await a.create('Job');
  worktreeOf(a, 'topic').commit('Do it\n\nCloses: job');
  expect(await statusOf(a, 'job')).toBe('in-review');

  const other = a.at('../other');
  other.git('init', '--quiet');
  expect(other.git('config', 'core.hooksPath')).toBe(join(a.dir, '../global'));
});

it('outlasts husky setting itself up again, and leaves husky working if the repository moves', async () => {
  const a = remote().clone('Ada');
  SETUPS['husky 9'](a);
  await nexus.initialize(a.context, {});
  SETUPS['husky 9'](a);
  expect(a.json('hooks', 'status').installed).toBe(true);

  renameSync(a.dir, `${a.dir}-moved`);
  const moved = a.at(`${a.dir}-moved`);
  moved.commit();
  expect(readFileSync(logOf(a), 'utf8')).toBe('pre-commit \npost-commit \n');
  expect(moved.run(['doctor']).stdout).toContain('warn\thooks');
  moved.run(['doctor', '--fix']);
  expect(moved.json('hooks', 'status').installed).toBe(true);
});

/** Points the shims at another program in place of Node. */
function replaceNode(sandbox: Sandbox, path: string) {
  const folder = join(sandbox.dir, '.git/hooks');
  for (const file of readdirSync(folder).map((name) => join(folder, name)))
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^node=.*/m, `node='${path}'`));
}

async function withBarePath() {
  const a = await remote().join('Ada');
  await a.create('Job');
  const bin = dirname(a.write('../bin/.keep', ''));
  symlinkSync(execFileSync('sh', ['-c', 'command -v git']).toString().trim(), join(bin, 'git'));
  const commit = (message: string) =>
    a.exec(join(bin, 'git'), ['commit', '--quiet', '--allow-empty', '-m', message], { env: { PATH: bin } });
  return { a, commit };
}

it('works with nothing but git on PATH', async () => {
  const { a, commit } = await withBarePath();
  expect(commit('Do it\n\nCloses: job').stderr).toBe('nexus: ✓ job is now done (was todo)\n');
  expect(await statusOf(a, 'job')).toBe('done');
});

it('does nothing when Nexus is gone, and blocks nothing when it fails', async () => {
  const { a, commit } = await withBarePath();
  await nexus.startTasks(a.context, { id: 'job' });
  replaceNode(a, '/nowhere/node');
  expect(commit('Gone\n\nCloses: job')).toEqual({ status: 0, stdout: '', stderr: '' });
  replaceNode(a, a.write('../broken', '#!/bin/sh\nexit 9\n', 0o755));
  expect([commit('Broken').status, a.exec('git', ['push']).status]).toEqual([0, 0]);
});

it('starts no Node for a commit that concerns no task', async () => {
  const a = await remote().join('Ada');
  await a.create('Job');
  worktreeOf(a, 'topic').json('start', 'job');
  a.commit('Earlier\n\nTask: job');
  replaceNode(a, a.write('../spy', '#!/bin/sh\necho "$5" >>"$HOME/hook.log"\n', 0o755));
  a.commit('Plain\n\nFixes: #12\nSee the task: list');
  a.git('commit', '--amend', '--allow-empty', '-m', 'Still plain');
  expect(existsSync(logOf(a))).toBe(false);
  a.commit('Work\n\n  task: job');
  expect(readFileSync(logOf(a), 'utf8')).toBe('post-commit\n');
});

it('stays uninstalled across init, and deinit removes hooks and refspecs', async () => {
  const a = remote().clone('Ada');
  const before = contentsOf(join(a.dir, '.git/hooks'), join(a.dir, '.git/config'));
  expect(a.json('init').hooks).toBe(true);
  a.json('hooks', 'uninstall');
  expect(a.json('init').hooks).toBe(false);
  a.json('hooks', 'install');
  a.json('deinit');
  expect(contentsOf(join(a.dir, '.git/hooks'), join(a.dir, '.git/config'))).toEqual(before);
  expect(person('Bo').json('init', '--standalone').hooks).toBe(false);
});

it('knows a dry run however it is spelt', () => {
  const spellings = [
    '-n',
    '--dry-run',
    '--dry',
    '-vn',
    '-fnu',
    '-n --no-dry-run',
    '--no-verify',
    '-u origin main',
    '-onotify',
  ];
  expect(spellings.map((words) => asksForDryRun(words.split(' ')))).toEqual([
    true,
    true,
    true,
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
});
