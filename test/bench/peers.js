/** Backlog.md and Taskwarrior, installed into a cache folder on first use. */
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RARE_WORD, uuidOf, writeBacklog, writeTaskwarrior } from './dataset.js';

const CACHE = fileURLToPath(new URL('../../node_modules/.cache/bench-peers', import.meta.url));
const BACKLOG_VERSION = '1.52.0';

/** Runs the first of `commands` that leaves `program` in the cache, and returns its path. */
function install(program, commands) {
  mkdirSync(CACHE, { recursive: true });
  const path = join(CACHE, program);
  for (const command of commands) {
    try {
      if (!existsSync(path)) execSync(command, { cwd: CACHE, stdio: 'ignore' });
    } catch {
      continue;
    }
  }
  return existsSync(path) ? path : undefined;
}

/** Every value of `key` anywhere in a JSON text. */
function valuesOf(key, json) {
  const values = [];
  JSON.parse(json, (name, value) => (name === key && values.push(value), value));
  return values;
}

export function backlogPeer(runner, root, tasks) {
  const program = install('node_modules/.bin/backlog', [
    `npm install --prefix . backlog.md@${BACKLOG_VERSION}`,
  ]);
  if (!program) return undefined;
  runner.git(root, 'init', '--quiet');
  runner.run(root, [program, 'init', 'bench', '--defaults', '--integration-mode', 'none']);
  writeBacklog(tasks, root);
  return {
    name: `Backlog.md ${BACKLOG_VERSION}`,
    program,
    run: (args) => runner.run(root, [program, ...args]),
    titles: (json) => valuesOf('title', json),
    commands: {
      show: (task) => ['task', 'view', String(task.number), '--json'],
      ready: () => ['task', 'list', '--ready', '--json'],
      query: () => ['task', 'list', '-s', 'To Do', '--labels', 'bug', '--priority', 'high', '--json'],
      open: () => ['task', 'list', '-s', 'To Do', '--json'],
      search: () => ['search', RARE_WORD, '--json'],
      create: (task) => ['task', 'create', `Follow up on ${task.number}`],
      status: (task) => ['task', 'edit', String(task.number), '-s', 'In Progress'],
      note: (task) => ['task', 'edit', String(task.number), '--append-notes', 'Looked at it.'],
    },
  };
}

export function taskwarriorPeer(runner, root, tasks) {
  const program = install('usr/bin/task', [
    'apt-get download taskwarrior && dpkg -x taskwarrior_*.deb .',
    'apt-get update && apt-get download taskwarrior && dpkg -x taskwarrior_*.deb .',
    'mkdir -p usr/bin && task _version && ln -s "$(command -v task)" usr/bin/task',
  ]);
  if (!program) return undefined;
  const env = { TASKRC: join(root, 'taskrc') };
  writeFileSync(env.TASKRC, `data.location=${root}\nconfirmation=no\nverbose=nothing\nhooks=off\n`);
  const run = (args) => runner.run(root, [program, ...args], { env });
  writeTaskwarrior(tasks, join(root, 'tasks.json'));
  run(['import', 'tasks.json']);
  return {
    name: `Taskwarrior ${run(['--version']).stdout.trim()}`,
    run,
    titles: (json) => JSON.parse(json).map((task) => task.description),
    commands: {
      show: (task) => [uuidOf(task.number), 'export'],
      ready: () => ['+READY', 'export'],
      query: () => ['status:pending', '+bug', 'priority:H', 'export'],
      open: () => ['status:pending', 'export'],
      search: () => [`/${RARE_WORD}/`, 'export'],
      create: (task) => ['add', `Follow up on ${task.number}`],
      status: (task) => [uuidOf(task.number), 'start'],
      note: (task) => [uuidOf(task.number), 'annotate', 'Looked at it.'],
    },
  };
}
