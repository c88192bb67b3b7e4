/** What the board's listener and the attachments' have in common. */
import {
  createServer,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type Server,
  type ServerResponse,
} from 'node:http';
import { asFailure, NexusError, systemCode, type ErrorCode } from '../model/errors.ts';
import { MIB } from '../model/limits.ts';
import type { Log } from './log.ts';

const STATUS_OF: Partial<Record<ErrorCode | 'internal', number>> = {
  usage: 400,
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_yours: 403,
  unknown_id: 404,
  not_found: 404,
  no_revision: 404,
  deleted: 410,
  exists: 409,
  id_taken: 409,
  claimed: 409,
  changed_since: 409,
  lost_race: 409,
  too_large: 413,
  internal: 500,
  git_failed: 500,
  damaged_store: 500,
  file_error: 500,
  remote_unreachable: 502,
};

const ALWAYS = {
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
  'Cache-Control': 'no-store',
};

export interface Reply {
  status?: number;
  headers?: OutgoingHttpHeaders;
  body: string | Buffer;
  /** It changed nothing, so only the debug log has it. */
  isRoutine?: boolean;
}

export const json = (value: unknown): Pick<Reply, 'headers' | 'body'> => ({
  headers: { 'Content-Type': 'application/json; charset=utf-8' },
  body: JSON.stringify(value ?? null),
});

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}

/** A name that only resolves to this machine, as in DNS rebinding, is not one of its own. The port may be a forwarded one. */
export function assertLocalHost({ headers }: IncomingMessage): void {
  if (!isLoopback((headers.host ?? '').replace(/:\d+$/, '')))
    throw new NexusError(
      'forbidden',
      'the board answers only to localhost',
      'Open the address that `nexus serve` printed.',
    );
}

/** Reads a request's body. It refuses at once one that says it is too large, and stops at one that proves so. */
export async function bodyOf(request: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const tooLarge = new NexusError(
    'too_large',
    `the request is larger than the limit of ${Math.floor(mostBytes / MIB)} MiB`,
    'Nothing was changed.',
  );
  if (Number(request.headers['content-length']) > mostBytes) throw tooLarge;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    if ((size += chunk.length) > mostBytes) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export interface Listener {
  server: Server;
  port: number;
  close(): Promise<void>;
}

/** `nameOf` says what the log calls a request. `answer` may throw. */
export function listen(
  { host, port, log }: { host: string; port: number; log: Log },
  nameOf: (path: string) => string,
  answer: (request: IncomingMessage, url: URL) => Reply | Promise<Reply>,
): Promise<Listener> {
  const respond = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const start = performance.now();
    const url = URL.parse(request.url ?? '', 'http://localhost') ?? new URL('http://localhost/invalid');
    let [reply, code]: [Reply, string] = [{ body: '' }, ''];
    try {
      assertLocalHost(request);
      reply = await answer(request, url);
    } catch (error) {
      const { message, hint, data, ...failure } = asFailure(error);
      code = failure.code;
      reply = {
        status: STATUS_OF[failure.code] ?? 422,
        ...json({ error: { code, message, hint, ...data } }),
      };
      if (code === 'internal') log('error', `${message} ${hint}`);
    }
    const { status = 200, headers, body, isRoutine } = reply;
    response
      .writeHead(status, { ...ALWAYS, 'Content-Length': Buffer.byteLength(body), ...headers })
      .end(body);
    // What is left of a refused body is dropped unread, so that the client gets to see the answer.
    request.resume();
    const level =
      status >= 500
        ? 'error'
        : status === 401 || status === 403 || status === 413
          ? 'warn'
          : isRoutine || status >= 400
            ? 'debug'
            : 'info';
    log(
      level,
      `${request.method} ${nameOf(url.pathname)} ${status} ${Math.round(performance.now() - start)}ms ${code}`.trimEnd(),
    );
  };
  const server = createServer((request, response) => void respond(request, response));
  const close = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return new Promise((resolve, reject) => {
    server.once('error', (error) =>
      reject(
        systemCode(error) === 'EADDRINUSE'
          ? new NexusError(
              'port_taken',
              `port ${port} is in use`,
              'Name another with --port, or let Nexus pick one with --port 0.',
            )
          : error,
      ),
    );
    server.listen(port, host, () => {
      const address = server.address();
      resolve({ server, port: typeof address === 'object' && address ? address.port : port, close });
    });
  });
}
