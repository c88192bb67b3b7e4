import type { ReviewSummary } from 'git-nexus';
import { html, nothing } from 'lit';
import { GitPullRequestArrow, MessageSquare } from 'lucide';
import { NEXT_STEPS } from '../../lib/model/review/phrases.ts';
import { ask } from '../core/api.ts';
import { navigated, param, reviewAddress, setParams } from '../core/router.ts';
import { sentence } from '../core/toasts.ts';
import { Resource, View } from '../core/view.ts';
import {
  ago,
  avatar,
  emptyState,
  errorState,
  LOADING,
  reviewChip,
  segments,
  sizeOf,
} from '../widgets/bits.ts';
import { icon, statusIcon } from '../widgets/icons.ts';

function reviewRow({ id, title, status, state, revision, openThreads, next }: ReviewSummary): unknown {
  return html`<li>
    <a href=${reviewAddress(id)}>
      ${statusIcon(status)}
      <span class="grow"
        ><b>${title}</b
        ><small
          >Revision ${revision.number} of ${revision.branch ?? revision.head.slice(0, 7)} by
          ${revision.author}, ${ago(revision.time)}</small
        ></span
      >
      <span class="chips">
        ${next ? html`<span class="chip tone accent">${sentence(NEXT_STEPS[next])}</span>` : reviewChip(state)}
        ${openThreads > 0 ? html`<span class="chip plain" title="Open threads">${icon(MessageSquare)}${openThreads}</span>` : nothing}${sizeOf(revision)}${avatar(revision.author)}
      </span>
    </a>
  </li>`;
}

class NxReviews extends View {
  readonly #data = new Resource(
    this,
    () => ({ all: param('all') !== undefined }),
    (input) => ask('listReviews', input),
  );

  constructor() {
    super();
    this.watch(navigated);
  }

  #content(reviews: ReviewSummary[]): unknown {
    if (reviews.length === 0)
      return emptyState(
        GitPullRequestArrow,
        'Nothing to review',
        'On a task’s branch, `nexus review start ID` asks for a review.',
      );
    const groups = {
      'Waiting for you': reviews.filter(({ next }) => next),
      'Waiting for others': reviews.filter(({ next }) => !next),
    };
    return html`<div class="scroll">
      ${Object.entries(groups).map(([title, own]) =>
        own.length === 0
          ? nothing
          : html`<div class="group-head">
                <h2>${title === 'Waiting for others' && param('all') ? 'Others' : title}</h2>
                <span class="count">${own.length}</span>
              </div>
              <ul class="reviews">
                ${own.map(reviewRow)}
              </ul>`,
      )}
    </div>`;
  }

  protected override render(): unknown {
    const { value, error } = this.#data;
    return html`<header class="page-head">
        <h1>Reviews</h1>
        <span class="grow"></span>
        ${segments(
          'Which reviews',
          [
            ['', 'Open'],
            ['1', 'All'],
          ],
          param('all') ? '1' : '',
          (all) => setParams({ all }),
        )}
      </header>
      ${value ? this.#content(value) : error ? errorState(error) : LOADING}`;
  }
}
customElements.define('nx-reviews', NxReviews);
