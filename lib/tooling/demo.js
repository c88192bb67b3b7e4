/** Makes a small project in a scratch folder, and opens the board on it. Its arguments go to `nexus serve`. */
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { addReview } from './demo-review.js';
import { addTasks } from './demo-tasks.js';
import { root } from './root.js';

const NEXUS = join(root, 'bin/nexus.js');
const HOUR_MS = 3_600_000;
const folder = join(mkdtempSync(join(tmpdir(), 'nexus-demo-')), 'recipe-app');

const demo = {
  folder,
  /** @type {typeof import('../index.ts')} */
  nexus: await import(pathToFileURL(join(root, 'dist/index.js')).href),
  /** @param {string[]} args */
  git: (...args) =>
    execFileSync('git', ['-c', 'commit.gpgSign=false', '-c', 'core.hooksPath=none', ...args], {
      cwd: folder,
      stdio: 'pipe',
    }),
  /**
   * Someone at work, some hours ago.
   * @param {string} author
   * @param {number} hours
   * @returns {import('../index.ts').Context}
   */
  as: (author, hours) =>
    demo.nexus.createContext({ cwd: folder, author, now: () => Date.now() - Math.round(hours * HOUR_MS) }),
};
/** @typedef {typeof demo} Demo */

mkdirSync(folder);
demo.git('init', '--quiet', '--initial-branch=main');
demo.git('config', 'user.name', 'demo');
demo.git('config', 'user.email', 'demo@example.com');
await addTasks(demo);
await addReview(demo);

console.log(`The demo is yours to play with. The board follows what you do in another terminal:
  cd "${folder}"
  alias nexus='node "${NEXUS}"'
  nexus ready
`);
const server = spawn(process.execPath, [NEXUS, 'serve', ...process.argv.slice(2)], {
  cwd: folder,
  stdio: 'inherit',
});
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM']))
  process.on(signal, () => server.kill(signal));
server.on('exit', (code) => (process.exitCode = code ?? 0));
