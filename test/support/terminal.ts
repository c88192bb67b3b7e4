import { spawn } from '@lydell/node-pty';
import { NEXUS, type Sandbox } from './sandbox.ts';

/** Runs the binary on a real terminal. `text` is what it printed, without colours. */
export function onTerminal(
  sandbox: Sandbox,
  args: string[],
  { columns = 80, rows = 500, env = {}, answer = '' } = {},
) {
  const terminal = spawn(process.execPath, [NEXUS, ...args], {
    cols: columns,
    rows,
    cwd: sandbox.dir,
    env: { ...sandbox.env, TERM: 'xterm', ...env },
  });
  let raw = '';
  terminal.onData((chunk) => {
    raw += chunk;
    if (chunk.includes('[y/N]')) terminal.write(`${answer}\r`);
  });
  return new Promise<{ status: number; raw: string; text: string }>((resolve) =>
    terminal.onExit(({ exitCode }) => {
      // oxlint-disable-next-line no-control-regex
      resolve({ status: exitCode, raw, text: raw.replace(/\x1b\[[\d;]*m/g, '').replaceAll('\r\n', '\n') });
    }),
  );
}
