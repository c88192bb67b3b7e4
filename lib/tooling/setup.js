/** Installs the dependencies if they are missing or out of date, then builds. It needs only Node and npm. */
import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './root.js';

const stamp = join(root, 'node_modules/.nexus-installed');
const wanted = readFileSync(join(root, 'package-lock.json'), 'utf8');
// As `prepare`, this runs inside an install that has usually brought everything.
const isInstalled =
  process.env.npm_lifecycle_event === 'prepare'
    ? ['esbuild', 'typescript', 'isomorphic-git', 'lit'].every((name) =>
        existsSync(join(root, 'node_modules', name)),
      )
    : existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted;

if (!isInstalled) {
  // A global install of a git URL hands down settings that would send this one to the global folder too.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_config_(global|location|prefix|dry_run)$/i.test(name),
    ),
  );
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', {
    cwd: root,
    env,
    stdio: ['ignore', 2, 2],
  });
}
if (existsSync(join(root, 'node_modules/vitest'))) writeFileSync(stamp, wanted);
await import('./build.js');
