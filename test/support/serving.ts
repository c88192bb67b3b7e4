import { onTestFinished } from 'vitest';
import type { Sandbox } from './sandbox.ts';

/** Waits for a process to print the board's address. */
export async function boardStartedBy(child) {
  let said = '';
  const url = await new Promise<URL>((resolve, reject) => {
    child.stderr.on('data', (chunk) => (said += chunk));
    child.stdout.on('data', (chunk) => {
      const address = /http:\S+token=\w+/.exec((said += chunk));
      if (address) resolve(new URL(address[0]));
    });
    child.on('close', () => reject(new Error(said)));
  });
  const secret = url.searchParams.get('token')!;
  const post = (name: string, body, headers = {}) =>
    fetch(`${url.origin}/api/${name}`, {
      method: 'POST',
      body,
      headers: { Authorization: `Bearer ${secret}`, ...headers },
    });
  return {
    origin: url.origin,
    port: url.port,
    secret,
    post,
    call: async (name: string, input = {}) => (await post(name, JSON.stringify(input))).json(),
    address: (path: string) => `${url.origin}${path}${path.includes('?') ? '&' : '?'}token=${secret}`,
  };
}

/** Runs `nexus serve` until the test ends. */
export async function serve(sandbox: Sandbox, ...args: string[]) {
  const { child, done } = sandbox.start(
    'serve',
    ...(args.includes('--port') ? [] : ['--port', '0']),
    ...args,
  );
  const stop = () => (child.kill(), done);
  onTestFinished(() => stop().then(() => {}));
  return { ...(await boardStartedBy(child)), stop };
}
