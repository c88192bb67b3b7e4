import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import type { NexusError } from '../../lib/model/errors.ts';
import { nameOf } from '../core/keys.ts';
import { recall, remember } from '../core/storage.ts';
import { asProblem, View } from '../core/view.ts';
import { errorLine } from './bits.ts';

export interface LineEditing {
  /** Where the browser keeps the text until it is saved. */
  key: string;
  label: string;
  /** What is stored now. A field with none adds something, which it does on Enter alone. */
  value?: string;
  placeholder?: string;
  save(text: string): Promise<unknown>;
}

/** One line that is edited in place. What has been typed stands in front of the stored value until it is saved, or Escape drops it. */
class NxLine extends View {
  static override properties = { editing: { attribute: false } };
  declare editing: LineEditing;
  #error: NexusError | undefined;
  /** Text from an earlier visit is saved only on purpose, as the value may have changed since. */
  #isTouched = false;
  readonly #saving = new Set<string>();
  /** What was just saved, until the stored value catches up. */
  #saved: { over: string | undefined; text: string } | undefined;

  get #typed(): string | null {
    return recall(`text ${this.editing.key}`);
  }

  #setTyped(text: string | null): void {
    remember(`text ${this.editing.key}`, text === (this.editing.value ?? '') ? null : text);
    [this.#error, this.#isTouched] = [undefined, true];
    this.requestUpdate();
  }

  async #save(): Promise<void> {
    const [text, { value }] = [this.#typed, this.editing];
    if (text === null || this.#saving.has(text)) return;
    this.#saving.add(text);
    // A field that adds is free for the next at once.
    if (value === undefined) this.#setTyped(null);
    try {
      await this.editing.save(text.trim());
      if (value !== undefined) this.#saved = { over: value, text: text.trim() };
      if (this.#typed === text) this.#setTyped(null);
    } catch (error) {
      if (value === undefined) this.#setTyped([text, this.#typed ?? []].flat().join(' '));
      else if (text.trim() === '') this.#setTyped(null);
      this.#error = asProblem(error);
    }
    this.#saving.delete(text);
    this.requestUpdate();
  }

  #press(event: KeyboardEvent & { target: HTMLElement }): void {
    const [name, adds] = [nameOf(event), this.editing.value === undefined];
    if (name === 'Enter') void this.#save();
    else if (name !== 'Escape' || this.closest('dialog')) return;
    else if (!adds) this.#setTyped(null);
    if (name === 'Escape' || !adds) event.target.blur();
    event.preventDefault();
  }

  protected override render(): unknown {
    const { label, value, placeholder = label } = this.editing;
    const isLeftOver = value !== undefined && this.#typed !== null && !this.#isTouched;
    if (this.#saved?.over !== value) this.#saved = undefined;
    return html`<textarea
        rows="1"
        aria-label=${label}
        placeholder=${placeholder}
        .value=${live(this.#typed ?? this.#saved?.text ?? value ?? '')}
        @input=${(event: InputEvent & { target: HTMLTextAreaElement }) => this.#setTyped(event.target.value)}
        @keydown=${(event: KeyboardEvent & { target: HTMLElement }) => this.#press(event)}
        @blur=${() => value !== undefined && this.#isTouched && document.hasFocus() && this.#save()}
      ></textarea
      >${errorLine(this.#error)}${isLeftOver ? html`<p class="error-line"><b>Not saved.</b> Enter saves it, and Escape goes back to “${value}”.</p>` : nothing}`;
  }
}
customElements.define('nx-line', NxLine);

export const lineField = (editing: LineEditing): unknown => html`<nx-line .editing=${editing}></nx-line>`;
