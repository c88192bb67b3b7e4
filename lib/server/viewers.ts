/**
 * Serves attachments from an origin of their own, which knows nothing of the board's secret.
 * An address holds a ticket, which opens one file or, for a page, its folder, for a short time.
 */
import { createHmac } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import mime from 'mime';
import parseRange from 'range-parser';
import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import { decodePath, viewerOf } from '../model/viewers.ts';
import type { Context } from '../store/context.ts';
import { defineOperation } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import { getAttachment } from '../tasks/attachments/get.ts';
import { attachmentsAt } from '../tasks/attachments/stored.ts';
import * as inputs from '../tasks/inputs.ts';
import { isSecret } from './guard.ts';
import { listen, type Listener, type Reply } from './http.ts';
import type { Log } from './log.ts';

const TICKET_MS = 60 * 60 * 1000;
/** What a page may load from its folder. Anything else is only ever a download. */
const PAGE_PARTS = /^(text\/(css|javascript)|application\/json|font\/)/;

export interface Viewers extends Listener {
  open: { invoke(context: Context, input: unknown): Promise<{ path: string }> };
}

/** A page runs its own scripts, with no origin, and loads nothing from outside its folder. */
function policyFor(kind: string | undefined, folder: string): string {
  if (kind === 'html')
    return `sandbox allow-scripts; default-src 'none'; script-src ${folder} 'unsafe-inline' 'unsafe-eval'; style-src ${folder} 'unsafe-inline'; img-src ${folder} data: blob:; media-src ${folder} data: blob:; font-src ${folder} data:; form-action 'none'; base-uri 'none'`;
  // A browser's own PDF viewer does not start in a sandbox. It has one of its own.
  return kind === 'pdf'
    ? "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'"
    : `sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src ${folder} data:; media-src ${folder}`;
}

export async function startViewers(context: Context, host: string, log: Log): Promise<Viewers> {
  const key = context.randomHex(64);
  const sign = (uid: string, until: string, scope: string[]): string =>
    createHmac('sha256', key)
      .update(JSON.stringify([uid, until, scope]))
      .digest('hex')
      .slice(0, 32);

  const answer = async (request: IncomingMessage, url: URL): Promise<Reply> => {
    const [, ticket = '', ...encoded] = url.pathname.split('/');
    const [uid = '', until = '', depth, signature] = ticket.split('-');
    const names = encoded.map(decodePath);
    if (
      !isSecret(signature, sign(uid, until, names.slice(0, Number(depth)))) ||
      Number(until) < context.now()
    )
      throw new NexusError(
        'forbidden',
        'this address has run out, or is not for this file',
        'Open the attachment from its task again.',
      );
    const { path, content } = await getAttachment(context, { id: uid, path: names.join('/') });
    const [kind, type] = [viewerOf(path), mime.getType(path) ?? ''];
    const isShown = !url.searchParams.has('download') && (kind !== undefined || PAGE_PARTS.test(type));
    const contentType = kind === 'text' && !PAGE_PARTS.test(type) ? 'text/plain' : type;
    const headers = {
      'Content-Type': isShown
        ? contentType.replace(/^text\/.*/, '$&; charset=utf-8')
        : 'application/octet-stream',
      'Content-Disposition': `${isShown ? 'inline' : 'attachment'}; filename*=UTF-8''${encodeURIComponent(names.at(-1)!.toWellFormed()).replace(/['()*]/g, escape)}`,
      'Content-Security-Policy': policyFor(kind, `http://${request.headers.host}/${ticket}/`),
      // A sandboxed page has no origin, so even its own modules and fonts count as another's.
      'Access-Control-Allow-Origin': '*',
      'Accept-Ranges': 'bytes',
    };
    const ranges = parseRange(content.length, request.headers.range ?? '');
    const range = typeof ranges === 'number' ? undefined : ranges[0];
    if (!range) return { headers, body: content, isRoutine: true };
    const partial = { ...headers, 'Content-Range': `bytes ${range.start}-${range.end}/${content.length}` };
    return {
      status: 206,
      headers: partial,
      body: content.subarray(range.start, range.end + 1),
      isRoutine: true,
    };
  };

  const listener = await listen({ host, port: 0, log }, () => '(an attachment)', answer);
  const open = defineOperation({
    name: 'serve',
    input: v.strictObject({ id: inputs.taskId(), path: v.string() }),
    surfaces: ['http'],
    run: (caller, { id, path: typed }) =>
      read(caller, (view) => {
        const row = view.resolve(id);
        const { path } = attachmentsAt(view, row, typed).found[0]!;
        const [uid, until, names] = [
          view.index.uidOf(row),
          String(caller.now() + TICKET_MS),
          path.split('/'),
        ];
        const scope = viewerOf(path) === 'html' ? names.slice(0, -1) : names;
        const encoded = names.map((name) => encodeURIComponent(name.toWellFormed()));
        return {
          port: listener.port,
          path: `/${uid}-${until}-${scope.length}-${sign(uid, until, scope)}/${encoded.join('/')}`,
        };
      }),
  });
  return { ...listener, open };
}
