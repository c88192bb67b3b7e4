import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as nexus from '../../lib/index.ts';

export const ROOT = join(import.meta.dirname, '../..');
export const NEXUS = join(ROOT, 'bin/nexus.js');
export const REF = 'refs/nexus/tasks';
export const START = Date.parse('2030-06-10T12:00:00Z');
const SCRATCH = process.env.NEXUS_TEST_SCRATCH!;

export function scratchFolder() {
  return mkdtempSync(join(SCRATCH, 'case-'));
}

/** An environment with nothing of this machine's but PATH. */
export function cleanEnv(home = scratchFolder(), user = 'Ada') {
  writeFileSync(
    join(home, '.gitconfig'),
    `[user]\nname = ${user}\nemail = ${user.toLowerCase()}@example.com\n[init]\ndefaultBranch = main\n[gc]\nautoDetach = false\n[maintenance]\nauto = false\n`,
  );
  return {
    PATH: process.env.PATH,
    HOME: home,
    XDG_CACHE_HOME: join(SCRATCH, 'cache'),
    GIT_CONFIG_NOSYSTEM: '1',
    TZ: 'UTC',
    LANG: 'C.UTF-8',
  };
}

/** A folder, with the library, the binary and git all pointed at it. */
export class Sandbox {
  dir;
  env;
  /** The library's clock, which moves a second at each reading. */
  time = START;
  context;
  notices: string[] = [];

  constructor(dir = join(scratchFolder(), 'project'), env = cleanEnv()) {
    mkdirSync(dir, { recursive: true });
    this.dir = dir;
    this.env = env;
    let draws = 0;
    const seed = createHash('sha256').update(dir).digest('hex');
    this.context = nexus.createContext({
      cwd: dir,
      env,
      now: () => (this.time += 1000),
      randomHex: (length) =>
        createHash('sha256').update(`${seed}${this.time}${draws++}`).digest('hex').slice(0, length),
    });
  }

  /** The same user in another folder. */
  at(path: string) {
    const other = new Sandbox(path.startsWith('/') ? path : join(this.dir, path), this.env);
    other.time = this.time;
    return other;
  }

  as(author: string) {
    return { ...this.context, author };
  }

  exec(
    program: string,
    args: string[],
    { input = '', env = {} }: { input?: string | Buffer; env?: object } = {},
  ) {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: this.dir,
      env: { ...this.env, ...env },
      input,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    return { status, stdout, stderr };
  }

  git(...args: string[]) {
    const { status, stdout, stderr } = this.exec('git', args);
    if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout.trimEnd();
  }

  run(args: string[], options = {}) {
    return this.exec(process.execPath, [NEXUS, ...args], options);
  }

  json(...args: string[]) {
    const { status, stdout, stderr } = this.run(['--json', ...args]);
    if (status !== 0) throw new Error(`nexus ${args.join(' ')}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts the binary without waiting for it. */
  start(...args: string[]) {
    const child = spawn(process.execPath, [NEXUS, ...args], { cwd: this.dir, env: this.env });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (chunk) => (output.stdout += chunk));
    child.stderr.on('data', (chunk) => (output.stderr += chunk));
    const done = new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) =>
      child.on('close', (status) => resolve({ status, ...output })),
    );
    return { child, done };
  }

  write(path: string, content: string | Buffer, mode = 0o644) {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  commit(message = 'work', files: Record<string, string> = {}) {
    for (const [path, content] of Object.entries(files)) this.git('add', this.write(path, content));
    this.git('commit', '--quiet', '--allow-empty', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  tip() {
    return this.git('rev-parse', REF);
  }

  tree() {
    return this.git('rev-parse', `${REF}^{tree}`);
  }

  /** Commits files to the ref with plain git, as another program might. Null removes one. */
  plant(files: Record<string, string | Buffer | null>, { orphan = false } = {}) {
    const parts = [
      `commit ${REF}\ncommitter Other <other@example.com> 1900000000 +0000\ndata 5\nplant\n`,
      orphan ? '' : `from ${this.tip()}\n`,
    ];
    const changes = Object.entries(files).flatMap(([path, content]) =>
      content === null
        ? [`D ${path}\n`]
        : [`M 100644 inline ${path}\ndata ${Buffer.byteLength(content)}\n`, content],
    );
    const { status, stderr } = this.exec('git', ['fast-import', '--quiet', '--force'], {
      input: Buffer.concat([...parts, ...changes].map((part) => Buffer.from(part))),
    });
    if (status !== 0) throw new Error(stderr);
  }

  stored(path: string) {
    return spawnSync('git', ['cat-file', 'blob', `${REF}:${path}`], { cwd: this.dir, env: this.env }).stdout;
  }

  create(title: string, more = {}) {
    return nexus.createTask(this.context, { title, ...more });
  }

  show(id: string) {
    return nexus.showTask(this.context, { id });
  }

  async ids(query = '', more = {}) {
    return (await nexus.listTasks(this.context, { query, ...more })).tasks.map((task) => task.id);
  }

  async ready() {
    return (await nexus.readyTasks(this.context, {})).tasks.map((task) => task.id);
  }
}

export const folderOf = (uid: string) => `tasks/${uid.slice(0, 2)}/${uid}`;
export const eventsOf = (uid: string) => `${folderOf(uid)}/events.jsonl`;

/** A new git repository with Nexus set up. */
export async function project(...initArgs: string[]) {
  const sandbox = new Sandbox();
  sandbox.git('init', '--quiet', ...initArgs);
  await nexus.initialize(sandbox.context, { hooks: false });
  return sandbox;
}
