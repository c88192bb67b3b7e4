import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { Bookmark, Search, X } from 'lucide';
import { isOneOf } from '../../lib/model/collections.ts';
import type { NexusError } from '../../lib/model/errors.ts';
import { foldCase } from '../../lib/model/ids.ts';
import { CHOICES, DATE_KEYS, KEYS, splitQuery } from '../../lib/model/query.ts';
import { change } from '../core/change.ts';
import { bindKeys, nameOf } from '../core/keys.ts';
import { navigated, param, setParams } from '../core/router.ts';
import { attempt } from '../core/toasts.ts';
import { View } from '../core/view.ts';
import { vocabulary, workspace } from '../core/workspace.ts';
import { errorLine } from '../widgets/bits.ts';
import { icon } from '../widgets/icons.ts';
import { anchorOf, pick, type Choice } from '../widgets/picker.ts';

const MOST_OFFERED = 14;
const DATES = ['today', 'tomorrow', 'yesterday', '-1w', '+1w'];
const LISTED_KEYS = ['tags', 'assignee', 'branch', 'scope', 'parent'] as const;

/** What the term that is being typed could become. */
async function completionsOf(term: string): Promise<string[]> {
  const [, head, key = '', typed] =
    /^(!?([^=<>!]+)(?:!=|[<>]=?|=)(?:.*,)?)(.*)$/.exec(term) ?? /^(!?)()(.*)$/.exec(term)!;
  const name = key === 'tag' ? 'tags' : foldCase(key);
  let names: readonly string[];
  if (key === '') {
    const keys = KEYS.map((one) => `${one}${isOneOf(DATE_KEYS, one) ? '<' : '='}`);
    names = [
      'is=ready',
      'is=mine',
      'is=blocked',
      ...(workspace.value?.queries ?? []).map((saved) => `@${saved.name}`),
      ...keys,
      ...(workspace.value?.fields ?? []).map((field) => `${field}=`),
    ];
  } else if (isOneOf(LISTED_KEYS, name)) names = [...(await vocabulary())[name], 'none'];
  else names = CHOICES.get(name) ?? (isOneOf(DATE_KEYS, name) ? DATES : []);
  const start = foldCase(typed!.replace(/^["']/, ''));
  return names
    .filter(
      (one) =>
        foldCase(one)
          .replace(/^@/, start.startsWith('@') ? '@' : '')
          .startsWith(start) && foldCase(one) !== start,
    )
    .slice(0, MOST_OFFERED)
    .map((one) => head + (key !== '' && /[\s,]/.test(one) ? `"${one}"` : one));
}

function termsOf(query: string): string[] {
  try {
    return splitQuery(query);
  } catch {
    return [];
  }
}

/** The filter: a field that completes the query language, and a chip for each term. The query itself is the address's `q`. */
class NxQuery extends View {
  static override properties = { error: { attribute: false } };
  declare error: NexusError | undefined;
  #offers: string[] = [];
  #active = -1;

  constructor() {
    super();
    this.watch(navigated);
    this.whileShown(() => bindKeys({ '/': () => this.#field.focus() }));
  }

  get #field(): HTMLInputElement {
    return this.querySelector('input')!;
  }

  /** The term that ends at the caret. */
  get #term(): string {
    const before = this.#field.value.slice(0, this.#field.selectionStart ?? undefined);
    const last = [...before.matchAll(/(?:[^\s"]|"[^"]*"?)+/g)].at(-1);
    return last && last.index + last[0].length === before.length ? last[0] : '';
  }

  #offer(offers: string[], active = -1): void {
    [this.#offers, this.#active] = [offers, active];
    this.requestUpdate();
  }

  async #complete(): Promise<void> {
    const term = this.#term;
    const offers = await completionsOf(term);
    if (term === this.#term && document.activeElement === this.#field) this.#offer(offers);
  }

  #edited(): void {
    setParams({ q: this.#field.value }, 'replace');
    attempt(this.#complete());
  }

  #take(offer: string): void {
    const [field, isWhole] = [this.#field, !/[=<]$/.test(offer)];
    const end = field.selectionStart ?? field.value.length;
    field.setRangeText(isWhole ? `${offer} ` : offer, end - this.#term.length, end, 'end');
    setParams({ q: field.value }, 'replace');
    if (isWhole) this.#offer([]);
    else attempt(this.#complete());
  }

  #press(event: KeyboardEvent): void {
    const [name, count] = [nameOf(event), this.#offers.length];
    const chosen =
      this.#offers[name === 'Tab' && this.#term !== '' ? Math.max(0, this.#active) : this.#active];
    if (name === 'ArrowDown' && count > 0) this.#offer(this.#offers, (this.#active + 1) % count);
    else if (name === 'ArrowUp' && count > 0)
      this.#offer(this.#offers, (Math.max(0, this.#active) + count - 1) % count);
    else if ((name === 'Enter' || name === 'Tab') && chosen) this.#take(chosen);
    else if (name === 'Enter' || name === 'Escape') this.#field.blur();
    else return;
    event.preventDefault();
  }

  async #save(event: Event): Promise<void> {
    const naming = (typed: string): Choice<string>[] => {
      const name = typed.replace(/^@/, '').replace(/\s+/g, '-');
      const taken = workspace.value?.queries.find((saved) => foldCase(saved.name) === foldCase(name));
      return name
        ? [{ label: `${taken ? 'Replace' : 'Save as'} @${name}`, detail: taken?.query ?? '', value: name }]
        : [];
    };
    const choice = await pick({ label: 'Name the query', anchor: anchorOf(event), more: naming });
    if (!choice) return;
    // A saved query cannot name another, so those that this one names are written out.
    const query = termsOf(param('q') ?? '').map(
      (term) => workspace.value?.queries.find(({ name }) => term === `@${name}`)?.query ?? term,
    );
    await change(
      'saveQuery',
      { name: choice.value, query: query.join(' ') },
      `Saved @${choice.value} for everyone`,
    );
    setParams({ q: `@${choice.value}` });
  }

  protected override render(): unknown {
    const query = param('q') ?? '';
    const [terms, isOpen] = [termsOf(query), this.#offers.length > 0];
    const chips = terms.map(
      (term, at) =>
        html`<button
          class="chip term"
          aria-label="Remove ${term}"
          @click=${() => setParams({ q: terms.toSpliced(at, 1).join(' ') })}
        >
          <span>${term.replace(/^!(?=.)/, 'not ')}</span>${icon(X)}
        </button>`,
    );
    return html`<div class="search">
        ${icon(Search)}
        <input
          role="combobox"
          aria-label="Filter"
          aria-expanded=${isOpen}
          aria-controls="offers"
          aria-activedescendant=${this.#active >= 0 ? `offer-${this.#active}` : nothing}
          placeholder="Filter: words, tags=bug, is=ready"
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          .value=${live(query)}
          @input=${() => this.#edited()}
          @focus=${() => attempt(this.#complete())}
          @blur=${() => this.#offer([])}
          @keydown=${(event: KeyboardEvent) => this.#press(event)}
        /><kbd aria-hidden="true">/</kbd>
        <div
          id="offers"
          class="choices offers"
          role="listbox"
          aria-label="Completions"
          ?hidden=${!isOpen}
          @mousedown=${(event: Event) => event.preventDefault()}
        >
          ${this.#offers.map((offer, at) => html`<div id="offer-${at}" role="option" aria-selected=${at === this.#active} @click=${() => this.#take(offer)}><span class="clip">${offer}</span></div>`)}
        </div>
      </div>
      ${chips}
      ${terms.length > 0 && !this.error && !/^@\S+$/.test(query) ? html`<button class="quiet" @click=${(event: Event) => attempt(this.#save(event))}>${icon(Bookmark)}Save</button>` : nothing}
      ${isOpen ? nothing : errorLine(this.error)}`;
  }
}
customElements.define('nx-query', NxQuery);
