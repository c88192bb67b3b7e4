import { html, nothing, type PropertyValues } from 'lit';
import { NexusError } from '../../lib/model/errors.ts';
import { MOD, nameOf } from '../core/keys.ts';
import { recall, remember } from '../core/storage.ts';
import { attempt, toast } from '../core/toasts.ts';
import { asProblem, View } from '../core/view.ts';
import { errorLine, segments } from './bits.ts';

/** Long enough for a view to draw a field again that it has only moved. */
const SETTLING_MS = 500;

export interface Sending {
  label: string;
  send(text: string, base: string): Promise<unknown>;
  /** It may be sent with no text. */
  mayBeEmpty?: boolean;
}

export interface Editing {
  /** Where the browser keeps the text until it is sent. */
  key: string;
  label: string;
  initial?: string;
  /** Names the version that `initial` is. It is kept with the text, and a sending gets the one that the text started from, to merge.
   * Without it, the user is asked before a text that has changed meanwhile is replaced. */
  base?: string;
  /** The last is the main one. */
  sendings: Sending[];
  /** Hears that the text was sent or given up. Without it, the editor stays. */
  close?(): void;
  /** Buttons that add text. */
  snippets?: { label: string; text(): string }[];
  /** Stores dropped or pasted files, and returns the links to them. */
  attach?(files: File[]): Promise<string>;
  /** The task whose attachments a preview shows. */
  task?: string;
}

export const hasUnsent = (key: string): boolean => recall(`text ${key}`) !== null;

export function moveUnsent(from: string, to: string): void {
  if (hasUnsent(to)) return;
  remember(`text ${to}`, recall(`text ${from}`));
  remember(`text ${from}`, null);
}

/** A Markdown field. What is typed is stored at each key, and stays through live updates, failures and reloads, until it is sent. */
class NxEditor extends View {
  static override properties = { editing: { attribute: false } };
  declare editing: Editing;
  #initial = '';
  #base = '';
  /** What gets the focus back. */
  #opener: Element | null = null;
  #isDiscarding = false;
  #mode: 'write' | 'preview' = 'write';
  #isSending = false;
  #error: NexusError | undefined;

  constructor() {
    super();
    this.whileShown(() => {
      const [listening, address, dialog] = [new AbortController(), location.href, this.closest('dialog')];
      (dialog ?? this).addEventListener(
        'keydown',
        (event) => event instanceof KeyboardEvent && this.#press(event),
        {
          signal: listening.signal,
        },
      );
      return () => {
        listening.abort();
        if (!dialog && address === location.href) setTimeout(() => this.#rescue(), SETTLING_MS);
      };
    });
  }

  /** What a text was for may be removed by someone else, and the field with it. */
  #rescue(): void {
    const { key } = this.editing;
    const isBack = [...document.querySelectorAll('nx-editor')].some(
      (other) => other instanceof NxEditor && other.editing.key === key,
    );
    if (isBack || !hasUnsent(key)) return;
    const copy = (): void => attempt(navigator.clipboard.writeText(this.#text));
    toast({
      text: 'The field that you were typing in has gone',
      hint: this.#text.slice(0, 200),
      stays: true,
      actions: [{ label: 'Copy the text', run: copy }],
    });
  }

  get #text(): string {
    return recall(`text ${this.editing.key}`) ?? this.#initial;
  }

  #setText(text: string | null): void {
    const { key } = this.editing;
    remember(`text ${key}`, text === this.#initial ? null : text);
    remember(`base ${key}`, (hasUnsent(key) && this.#base) || null);
    this.#isDiscarding = false;
    this.requestUpdate();
  }

  protected override willUpdate(changes: PropertyValues<this>): void {
    // Taken once, as the text on the page must not change under the user's hands.
    const { key, initial = '', base = initial } = this.editing;
    if (changes.has('editing') && changes.get('editing')?.key !== key)
      [this.#initial, this.#base] = [initial, recall(`base ${key}`) ?? base];
  }

  protected override firstUpdated(): void {
    const field = this.querySelector('textarea')!;
    this.#opener = document.activeElement;
    // One that only comes back with a reload does not take the focus.
    if (this.editing.close && (navigator.userActivation?.isActive ?? true)) field.focus();
  }

  async #run(work: () => Promise<unknown>): Promise<void> {
    [this.#isSending, this.#error] = [true, undefined];
    this.requestUpdate();
    await work().catch((error: unknown) => (this.#error = asProblem(error)));
    this.#isSending = false;
    this.requestUpdate();
  }

  #canSend(sending: Sending): boolean {
    return !this.#isSending && (sending.mayBeEmpty === true || this.#text.trim() !== '');
  }

  #send(sending: Sending): void {
    const { initial = '', base } = this.editing;
    if (base === undefined && initial !== this.#base) {
      this.#base = initial;
      this.#error = new NexusError(
        'changed_since',
        'this was changed while you typed',
        `Save again to replace it. It now says: ${initial}`,
      );
      return this.requestUpdate();
    }
    if (this.#canSend(sending))
      void this.#run(() => sending.send(this.#text, this.#base).then(() => this.#finish()));
  }

  #finish(): void {
    this.#mode = 'write';
    this.#setText(null);
    this.editing.close?.();
    const isHere = document.activeElement === document.body || this.contains(document.activeElement);
    if (this.editing.close && isHere && this.#opener instanceof HTMLElement)
      this.#opener.focus({ preventScroll: true });
  }

  /** Text goes only at a second click. */
  #cancel(): void {
    if (this.#isDiscarding || !hasUnsent(this.editing.key)) return this.#finish();
    this.#isDiscarding = true;
    this.requestUpdate();
  }

  #insert(text: string): void {
    const field = this.querySelector('textarea')!;
    const before = this.#text.slice(0, field.selectionStart);
    this.#mode = 'write';
    this.#setText(
      `${before}${before === '' || before.endsWith('\n') ? '' : '\n'}${text}\n${this.#text.slice(field.selectionEnd)}`,
    );
    // In a block of code, the caret goes before the closing fence.
    const caret = this.#text.indexOf(text, before.length) + text.replace(/\n`{3,}\s*$/, '').length;
    void this.updateComplete.then(() => {
      field.focus();
      field.setSelectionRange(caret, caret);
    });
  }

  #takeFiles(event: Event, files: FileList | undefined): void {
    const { editing } = this;
    if (!editing.attach || !files?.length) return;
    event.preventDefault();
    const taken = [...files];
    void this.#run(async () => this.#insert(await editing.attach!(taken)));
  }

  #press(event: KeyboardEvent): void {
    if (nameOf(event) === 'Mod+Enter') this.#send(this.editing.sendings.at(-1)!);
    // A stray Escape must not throw text away. It only leaves the field.
    else if (nameOf(event) !== 'Escape' || this.closest('dialog')) return;
    else if (hasUnsent(this.editing.key) || !this.editing.close) this.querySelector('textarea')!.blur();
    else this.#finish();
    event.preventDefault();
  }

  protected override render(): unknown {
    const { label, sendings, snippets = [], task } = this.editing;
    const setMode = (mode: 'write' | 'preview'): void => {
      this.#mode = mode;
      void import('../text/markdown.ts').then(() => this.requestUpdate());
    };
    return html`<textarea
        aria-label=${label}
        placeholder=${label}
        ?hidden=${this.#mode === 'preview'}
        ?readonly=${this.#isSending}
        .value=${this.#text}
        @input=${(event: InputEvent & { target: HTMLTextAreaElement }) => this.#setText(event.target.value)}
        @paste=${(event: ClipboardEvent) => this.#takeFiles(event, event.clipboardData?.files)}
        @drop=${(event: DragEvent) => this.#takeFiles(event, event.dataTransfer?.files)}
      ></textarea>
      ${this.#mode === 'preview' ? html`<nx-markdown .text=${this.#text || '_Nothing to preview_'} .task=${task}></nx-markdown>` : nothing}
      ${errorLine(this.#error)}
      <div class="toolbar">
        ${segments(
          'Mode',
          [
            ['write', 'Write'],
            ['preview', 'Preview'],
          ],
          this.#mode,
          setMode,
        )}
        ${snippets.map((snippet) => html`<button type="button" class="quiet" @click=${() => this.#insert(snippet.text())}>${snippet.label}</button>`)}
        <div class="toolbar sendings">
          ${this.editing.close ? html`<button type="button" class="quiet" @click=${() => this.#cancel()}>${this.#isDiscarding ? 'Discard the text' : 'Cancel'}</button>` : nothing}
          ${sendings.map((sending) => {
            const isMain = sending === sendings.at(-1);
            return html`<button
              type="button"
              class=${isMain ? 'primary' : ''}
              title=${isMain ? `${MOD}+Enter` : nothing}
              ?disabled=${!this.#canSend(sending)}
              @click=${() => this.#send(sending)}
            >
              ${sending.label}
            </button>`;
          })}
        </div>
      </div>`;
  }
}
customElements.define('nx-editor', NxEditor);

export const editor = (editing: Editing): unknown => html`<nx-editor .editing=${editing}></nx-editor>`;
