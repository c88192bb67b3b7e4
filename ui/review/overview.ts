/** What stands above the files: the verdicts, the reports, and the threads that are on no file of the diff. */
import type { Finding, ReviewStatus, Thread } from 'git-nexus';
import { html, nothing } from 'lit';
import { VERDICT_WORDS } from '../../lib/model/review/phrases.ts';
import type { Location } from '../../lib/model/review/threads.ts';
import { counted } from '../../lib/model/words.ts';
import { change } from '../core/change.ts';
import { taskAddress } from '../core/router.ts';
import { attempt, sentence } from '../core/toasts.ts';
import { ago, avatar } from '../widgets/bits.ts';
import { composer } from './composer.ts';
import type { Session } from './session.ts';
import { threadsView } from './thread.ts';

function findingRow(
  { uid }: Session,
  { id, title, severity, open, resolved, status, reason, file, task }: Finding,
  { agreement }: ReviewStatus,
  show: (thread: string, file: string | null) => void,
): unknown {
  const reopen = (): void =>
    attempt(change('setFindingStatus', { id: uid, finding: id, status: 'open' }, 'Reopened the finding'));
  return html`<li ?data-closed=${!open}>
    <span class="chip tone ${open ? severity : 'passed'}"
      >${sentence(open ? severity : resolved === null ? status.replace('wontfix', 'won’t fix') : 'resolved')}</span
    >
    ${open ? html`<button class="link clip" @click=${() => show(id, file)}>${title}</button>` : html`<span class="clip" title=${resolved ?? reason ?? nothing}>${title}</span>`}
    ${agreement?.groups.some((group) => group.includes(id)) ? html`<span class="chip" title="Another reviewer raised it too">Agreed</span>` : nothing}
    ${task ? html`<a class="chip" href=${taskAddress(task)}>Task</a>` : nothing}<span class="grow"></span>
    ${!open && resolved === null ? html`<button class="quiet" @click=${reopen}>Reopen</button>` : nothing}
  </li>`;
}

export function overview(
  session: Session,
  status: ReviewStatus,
  findings: Finding[],
  threads: Thread[],
  composers: Location[],
  show: (thread: string, file: string | null) => void,
): unknown {
  const { uid } = session;
  const verdicts = status.verdicts.map(
    ({ author, verdict, revision, stale, time, text }) =>
      html`<div class="said">
        <div class="byline">
          ${avatar(author)}<b class="clip">${author}</b
          ><span class="verdict ${stale ? '' : verdict}">${VERDICT_WORDS[verdict]} revision ${revision}</span>
          ${stale ? html`<span class="chip" title="The code has changed since">Stale</span>` : nothing}${ago(time)}
        </div>
        ${text ? html`<nx-markdown .text=${text} .task=${uid}></nx-markdown>` : nothing}
      </div>`,
  );
  const reports = status.lineages.map(({ name, reports: own, open, total, outdated }) => {
    const { author, time, summary } = own.at(-1)!;
    const listed = findings.filter(({ lineage }) => lineage === name);
    return html`<details class="said" ?open=${total <= 20}>
      <summary class="byline">
        ${avatar(author)}<b class="clip">${author}</b
        ><span class="verdict">reported ${counted(total, 'finding')}, ${open} open</span>
        ${outdated ? html`<span class="chip" title="The code has changed since">Outdated</span>` : nothing}${ago(time)}
      </summary>
      ${summary ? html`<nx-markdown .text=${summary} .task=${uid}></nx-markdown>` : nothing}
      ${
        listed.length > 0
          ? html`<ul class="items">
              ${listed.map((finding) => findingRow(session, finding, status, show))}
            </ul>`
          : nothing
      }
    </details>`;
  });
  return html`<section class="overview" aria-label="Overview">
    ${verdicts}${reports}${threadsView(session, threads)}${composers.map((one) => composer(session, one))}
  </section>`;
}
