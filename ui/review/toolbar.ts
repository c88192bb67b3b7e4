import type { ReviewStatus } from 'git-nexus';
import { html } from 'lit';
import { ArrowRight, ChevronDown } from 'lucide';
import type { Revision } from '../../lib/model/review/standing.ts';
import { relativeTime } from '../../lib/model/words.ts';
import { setParams } from '../core/router.ts';
import { icon } from '../widgets/icons.ts';
import { anchorOf, menu, type Action, type Choice } from '../widgets/picker.ts';
import type { Session } from './session.ts';

function detailOf({ head, time, rebased, private: isPrivate }: Revision): string {
  return [head.slice(0, 7), relativeTime(time, Date.now()), rebased && 'only rebased', isPrivate && 'private']
    .filter(Boolean)
    .join(' · ');
}

/** Any two revisions. Choosing one on the wrong side of the other moves that too. */
export function revisionPickers({ from, to }: Session, { revisions }: ReviewStatus): unknown {
  const choice = (revision: Revision, checked: boolean, value: Action): Choice<Action> => ({
    label: `Revision ${revision.number}`,
    detail: detailOf(revision),
    checked,
    value,
  });
  const earlier = [
    {
      label: 'Base',
      detail: revisions[to - 1]?.onto ?? '',
      checked: from === null,
      value: () => setParams({ from: null, to }),
    },
    ...revisions
      .slice(0, -1)
      .map((one) =>
        choice(one, one.number === from, () =>
          setParams({ from: one.number, to: Math.max(to, one.number + 1) }),
        ),
      ),
  ];
  const later = revisions.map((one) =>
    choice(one, one.number === to, () =>
      setParams({ to: one.number, from: (from ?? 0) < one.number ? from : null }),
    ),
  );
  const picker = (label: string, text: string, choices: Choice<Action>[]): unknown =>
    html`<button
      aria-haspopup="listbox"
      aria-label="${label}: ${text}"
      @click=${(event: Event) => menu({ label, anchor: anchorOf(event), choices })}
    >
      ${text}${icon(ChevronDown)}
    </button>`;
  return html`${picker('Compare from', from === null ? 'Base' : `Revision ${from}`, earlier)}${icon(ArrowRight)}${picker('Compare to', `Revision ${to}`, later)}`;
}
