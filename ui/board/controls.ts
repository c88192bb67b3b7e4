/** The choices above a view, each of which is a parameter of the address. */
import { html, nothing } from 'lit';
import { ArrowDownUp, GitBranch, Group, type IconNode } from 'lucide';
import { GROUPINGS } from '../../lib/model/vocabulary.ts';
import { param, setParams } from '../core/router.ts';
import { sentence } from '../core/toasts.ts';
import { WHOLE_REPOSITORY, workspace } from '../core/workspace.ts';
import { icon } from '../widgets/icons.ts';
import { anchorOf, menu } from '../widgets/picker.ts';

export const SORTS = {
  '-updated': 'Last updated',
  '-created': 'Newest',
  created: 'Oldest',
  due: 'Due date',
  title: 'Title',
} as const;

/** The first choice is the default, which the address leaves out. */
function chooser(
  name: string,
  shape: IconNode,
  label: string,
  choices: [value: string, text: string][],
): unknown {
  const chosen = param(name) ?? choices[0]![0];
  const text = choices.find(([value]) => value === chosen)?.[1] ?? chosen;
  const open = (event: Event): void =>
    menu({
      label,
      anchor: anchorOf(event),
      choices: choices.map(([value, words], at) => ({
        label: words,
        checked: value === chosen,
        value: () => setParams({ [name]: at === 0 ? null : value }),
      })),
    });
  return html`<button
    class="quiet"
    aria-haspopup="listbox"
    aria-label="${label}: ${text}"
    title=${label}
    @click=${open}
  >
    ${icon(shape)}<span class="clip wide-only">${text}</span>
  </button>`;
}

export const groupChooser = (): unknown =>
  chooser(
    'group',
    Group,
    'Group by',
    GROUPINGS.map((grouping) => [grouping, sentence(grouping)]),
  );

export const sortChooser = (): unknown =>
  chooser('sort', ArrowDownUp, 'Order by', [['', 'Priority'], ...Object.entries(SORTS)]);

export function scopeChooser(): unknown {
  if (!workspace.value) return nothing;
  const { branch, worktrees } = workspace.value;
  const others = worktrees.map((other): [string, string] => [other, other]);
  return chooser('scope', GitBranch, 'Look from', [
    ['', branch ?? 'This worktree'],
    ...others,
    [WHOLE_REPOSITORY, 'Whole repository'],
  ]);
}
