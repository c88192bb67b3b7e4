import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { boardStartedBy } from '../support/serving.ts';
import { ROOT, Sandbox, scratchFolder } from '../support/sandbox.ts';

let source: Sandbox;

/** This machine's own settings, which say where packages come from. */
function npmEnv() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local)/.test(name),
  );
  return { ...Object.fromEntries(kept), TMPDIR: scratchFolder() };
}

function npm(cwd: string, ...args: string[]) {
  return execFileSync('npm', [...args, '--prefer-offline'], {
    cwd,
    env: npmEnv(),
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

function useInstalled(prefix: string) {
  const sandbox = new Sandbox();
  sandbox.env.PATH = [join(prefix, 'bin'), process.env.PATH].join(delimiter);
  sandbox.git('init', '--quiet');
  sandbox.exec(join(prefix, 'bin/nexus'), ['init']);
  sandbox.exec(join(prefix, 'bin/nexus'), ['create', 'Installed']);
  return {
    listed: sandbox.git('nexus', 'list', '--simple'),
    help: sandbox.git('nexus', 'help').split('\n')[0],
    bins: readdirSync(join(prefix, 'bin')),
  };
}
const WORKS = {
  listed: 'installed',
  help: expect.stringContaining('usage: nexus'),
  bins: ['git-nexus', 'nexus'],
};

beforeAll(() => {
  source = new Sandbox();
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  }).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(source.dir, file));
  source.git('init', '--quiet');
  source.git('add', '.');
  source.commit();
});

it('installs from a git URL', () => {
  const prefix = scratchFolder();
  npm(
    prefix,
    'install',
    '--global',
    '--install-links',
    '--prefix',
    prefix,
    `git+${pathToFileURL(source.dir).href}`,
  );
  expect(useInstalled(prefix)).toEqual(WORKS);
});

it('starts the demo in a fresh clone, and installs from the tarball as a command and a typed library', async () => {
  const demo = spawn('npm', ['start', '--prefer-offline', '--', '--port', '0'], {
    cwd: source.dir,
    env: npmEnv(),
    detached: true,
  });
  onTestFinished(() => void process.kill(-demo.pid!));
  const board = await boardStartedBy(demo);
  expect(await (await fetch(board.origin)).text()).toContain('<nx-app>');
  expect((await board.call('taskGraph')).edges.length).toBeGreaterThan(5);
  expect((await board.call('reviewDiff', { id: 'index' })).threads).toHaveLength(3);
  expect(source.git('status', '--porcelain')).toBe('');

  const prefix = scratchFolder();
  const tarball = join(
    prefix,
    npm(source.dir, 'pack', '--pack-destination', prefix).trim().split('\n').at(-1)!,
  );
  npm(prefix, 'install', '--global', '--prefix', prefix, tarball);
  expect(useInstalled(prefix)).toEqual(WORKS);

  const user = new Sandbox(join(prefix, 'lib'));
  user.git('init', '--quiet');
  user.write(
    'use.mts',
    `import { createContext, createTask, initialize } from 'git-nexus';
    const context = createContext();
    await initialize(context, {});
    const id: string = (await createTask(context, { title: 'From code' })).id;
    // @ts-expect-error
    const wrong = () => createTask(context, { title: 'x', priority: 'soon' });
    console.log(id);`,
  );
  const types = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'];
  expect(
    user.exec(join(ROOT, 'node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', ...types, 'use.mts'])
      .stdout,
  ).toBe('');
  expect(user.exec(process.execPath, ['use.mjs']).stdout).toBe('from-code\n');
});
