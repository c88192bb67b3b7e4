import { spawn } from 'node:child_process';
import { join } from 'node:path';
import * as nexus from '../../lib/index.ts';
import { cleanEnv, Sandbox, scratchFolder } from './sandbox.ts';

/** Serves a folder of repositories over smart HTTP on loopback. It is a process of its own, as tests block on git. */
export async function serveOverHttp(root: string) {
  const server = spawn(process.execPath, [join(import.meta.dirname, 'git-server.mjs'), root], {
    env: cleanEnv(),
  });
  const port = await new Promise((resolve) => server.stdout.once('data', (chunk) => resolve(Number(chunk))));
  return { url: `http://127.0.0.1:${String(port)}`, stop: () => server.kill() };
}

/** A sandbox on the real clock, which git's commits run by. */
export function person(name: string, dir?: string) {
  const sandbox = new Sandbox(dir, cleanEnv(undefined, name));
  sandbox.context = nexus.createContext({
    cwd: sandbox.dir,
    env: sandbox.env,
    notify: (message) => sandbox.notices.push(message),
  });
  return sandbox;
}

/** A bare remote with one commit on main. `http` is a server for the scratch folder. */
export function remote(http?: { url: string }) {
  const folder = scratchFolder();
  const bare = person('Host', join(folder, 'remote.git'));
  bare.git('init', '--quiet', '--bare');
  for (const key of ['http.receivepack', 'uploadpack.allowFilter', 'uploadpack.allowAnySHA1InWant'])
    bare.git('config', key, 'true');
  const founder = person('Founder');
  founder.git('init', '--quiet');
  founder.commit('Start', { 'README.md': 'start\n' });
  founder.git('push', '--quiet', bare.dir, 'main');
  const url = http
    ? `${http.url}${bare.dir.slice(process.env.NEXUS_TEST_SCRATCH!.length)}`
    : `file://${bare.dir}`;

  const clone = (name: string, ...args: string[]) => {
    const sandbox = person(name);
    sandbox.git('clone', '--quiet', ...args, url, '.');
    return sandbox;
  };
  const member = async (name: string, init = {}) => {
    const sandbox = clone(name);
    await nexus.initialize(sandbox.context, init);
    return sandbox;
  };
  return { bare, url, clone, join: member };
}

export function worktreeOf(main: Sandbox, branch: string) {
  main.git('worktree', 'add', '--quiet', '-b', branch, `../${branch}`);
  const linked = main.at(`../${branch}`);
  linked.context = { ...main.context, cwd: linked.dir };
  return linked;
}

export async function sync(...clones: Sandbox[]) {
  for (const clone of clones) await nexus.syncTasks(clone.context, {});
}

export const statusOf = async (sandbox: Sandbox, id: string) => (await sandbox.show(id)).status;
