import { html } from 'lit';
import { fenced } from '../../lib/model/fences.ts';
import type { Location } from '../../lib/model/review/threads.ts';
import { change } from '../core/change.ts';
import { editor, type Editing, type Sending } from '../widgets/editor.ts';
import { composerKey, type Session } from './session.ts';

/** As in Gerrit, a comment is a draft until the verdict, unless it is sent at once. */
export const sendings = (send: (text: string, draft: boolean) => Promise<unknown>): Sending[] => [
  { label: 'Send now', send: (text) => send(text, false) },
  { label: 'Save as draft', send: (text) => send(text, true) },
];

export const suggesting = (code: string[] | undefined): Editing['snippets'] =>
  code?.length ? [{ label: 'Suggest a change', text: () => fenced('suggestion', code.join('\n')) }] : [];

export function linesName({ line, endLine, side }: Location): string {
  return `${side === 'old' ? 'old ' : ''}${line === endLine ? `line ${line}` : `lines ${line}–${endLine}`}`;
}

/** The field for a new thread. `code` is the lines that it is on. */
export function composer(session: Session, location: Location, code?: string[]): unknown {
  const { uid, to } = session;
  const what = location.line === null ? (location.file ?? 'the whole revision') : linesName(location);
  return html`<div class="composer">
    ${editor({
      key: composerKey(session, location),
      label: `Comment on ${what}`,
      task: uid,
      snippets: suggesting(location.side === 'new' ? code : undefined),
      sendings: sendings((text, draft) =>
        change('addComment', { id: uid, revision: to, ...location, text, draft }),
      ),
      close: () => session.compose(location, false),
    })}
  </div>`;
}
