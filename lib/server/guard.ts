import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { NexusError } from '../model/errors.ts';

export function isSecret(given: string | undefined, secret: string): boolean {
  return timingSafeEqual(hash('sha256', given ?? '', 'buffer'), hash('sha256', secret, 'buffer'));
}

/**
 * The secret comes in a header, never in a cookie: a browser sends cookies to every port of a host, and so to other users' servers.
 * A script has no Origin. A page that has one has to be the board's own.
 */
export function assertAllowed({ headers }: IncomingMessage, given: string | undefined, secret: string): void {
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`)
    throw new NexusError(
      'forbidden',
      'the request comes from another site',
      'Only the board’s own page may call it.',
    );
  if (!isSecret(given, secret))
    throw new NexusError(
      'unauthorized',
      'this page does not have the secret of the running board',
      'Open the address that `nexus serve` printed. Each start makes a new one.',
    );
}
