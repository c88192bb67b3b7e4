import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../git/process.ts';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };

/**
 * Opens an address in the user's browser, and returns the step that cleans up. Every user of the machine can read a
 * program's arguments, so the browser is given a file that only this user can, which leads on to the address.
 */
export function openInBrowser(url: string, env: Environment): () => void {
  const folder = mkdtempSync(join(tmpdir(), 'nexus-'));
  const file = join(folder, 'open.html');
  writeFileSync(
    file,
    `<!doctype html><meta http-equiv="refresh" content="0;url=${url}"><a href="${url}">Open the board</a>\n`,
    { mode: 0o600 },
  );
  spawn(env.BROWSER || (OPENERS[process.platform] ?? 'xdg-open'), [file], {
    env,
    stdio: 'ignore',
    detached: true,
  })
    // The address is printed too.
    .on('error', () => {})
    .unref();
  return () => rmSync(folder, { recursive: true, force: true });
}
