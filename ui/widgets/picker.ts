/** A list to choose from by typing, pointing or the arrow keys: every menu, and the command palette. */
import { html, nothing } from 'lit';
import { Check } from 'lucide';
import { foldCase } from '../../lib/model/ids.ts';
import { nameOf } from '../core/keys.ts';
import { attempt } from '../core/toasts.ts';
import { View } from '../core/view.ts';
import { openDialog } from './dialog.ts';
import { icon } from './icons.ts';

const MOST_SHOWN = 60;

export interface Choice<Value> {
  label: string;
  value: Value;
  icon?: unknown;
  detail?: string;
  key?: string | undefined;
  checked?: boolean;
}

export interface Picking<Value> {
  label: string;
  anchor?: Element | null | undefined;
  choices?: Choice<Value>[];
  /** More choices for what has been typed, which are shown as they come. */
  more?: (typed: string) => Choice<Value>[] | Promise<Choice<Value>[]>;
}

class NxPicker<Value> extends View {
  static override properties = { picking: { attribute: false }, choose: { attribute: false } };
  declare picking: Picking<Value>;
  declare choose: (choice: Choice<Value>) => void;
  #typed = '';
  #more: Choice<Value>[] = [];
  #searching: Promise<void> = Promise.resolve();
  #active = 0;

  get #shown(): Choice<Value>[] {
    const typed = foldCase(this.#typed.trim());
    const matching = (this.picking.choices ?? []).filter(({ label }) => foldCase(label).includes(typed));
    const rank = ({ label }: Choice<Value>): number => Number(!foldCase(label).startsWith(typed));
    return [...matching.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_SHOWN), ...this.#more];
  }

  protected override firstUpdated(): void {
    this.querySelector('input')!.focus();
    this.#type('');
  }

  protected override updated(): void {
    this.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest' });
  }

  #type(typed: string): void {
    [this.#typed, this.#active] = [typed, 0];
    this.#searching = (async () => {
      const more = await this.picking.more?.(typed.trim());
      if (typed === this.#typed) this.#more = more ?? [];
      this.requestUpdate();
    })();
    attempt(this.#searching);
    this.requestUpdate();
  }

  #press(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[nameOf(event)];
    if (step) this.#activate((this.#active + step + this.#shown.length) % this.#shown.length || 0);
    // A quick typist is ahead of the search.
    else if (nameOf(event) === 'Enter')
      attempt(
        this.#searching.then(() => this.#shown[this.#active] && this.choose(this.#shown[this.#active]!)),
      );
    else return;
    event.preventDefault();
  }

  #activate(at: number): void {
    this.#active = at;
    this.requestUpdate();
  }

  protected override render(): unknown {
    const shown = this.#shown;
    return html`<input
        role="combobox"
        aria-expanded=${shown.length > 0}
        aria-controls="choices"
        aria-activedescendant=${shown.length > 0 ? `choice-${this.#active}` : nothing}
        aria-label=${this.picking.label}
        placeholder="${this.picking.label}…"
        autocomplete="off"
        spellcheck="false"
        @input=${(event: InputEvent & { target: HTMLInputElement }) => this.#type(event.target.value)}
        @keydown=${(event: KeyboardEvent) => this.#press(event)}
      />
      <div
        id="choices"
        class="choices"
        role="listbox"
        aria-label=${this.picking.label}
        ?hidden=${shown.length === 0}
      >
        ${shown.map(
          (choice, at) =>
            html`<div
              id="choice-${at}"
              role="option"
              aria-selected=${at === this.#active}
              @click=${() => this.choose(choice)}
              @mousemove=${() => at === this.#active || this.#activate(at)}
            >
              ${choice.icon ? html`<span class="lead" aria-hidden="true">${choice.icon}</span>` : nothing}<span
                class="clip"
                >${choice.label}</span
              >
              <small class="clip">${choice.detail}</small
              >${choice.checked ? icon(Check) : nothing}${choice.key ? html`<kbd aria-hidden="true">${choice.key}</kbd>` : nothing}
            </div>`,
        )}
      </div>
      ${shown.length === 0 ? html`<p class="none">${this.#typed ? 'Nothing matches' : 'Start typing'}</p>` : nothing}`;
  }
}
customElements.define('nx-picker', NxPicker);

/** Resolves to the choice that was taken, or to undefined if the user left. */
export function pick<Value>(picking: Picking<Value>): Promise<Choice<Value> | undefined> {
  return openDialog<Choice<Value>>(
    { label: picking.label, className: 'picker', anchor: picking.anchor },
    (close) => html`<nx-picker .picking=${picking} .choose=${close}></nx-picker>`,
  );
}

export type Action = () => unknown;

/** A picker whose choices do things. */
export function menu(picking: Picking<Action>): void {
  attempt(pick(picking).then((choice) => choice?.value()));
}

/** The element that an event's listener is on, to open a picker beside. */
export const anchorOf = ({ currentTarget }: Event): Element | undefined =>
  currentTarget instanceof Element ? currentTarget : undefined;
