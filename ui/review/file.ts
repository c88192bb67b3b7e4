import type { FileDiff, Thread } from 'git-nexus';
import { html, nothing, type PropertyValues } from 'lit';
import { live } from 'lit/directives/live.js';
import { ChevronRight, MessageSquare, MessageSquarePlus } from 'lucide';
import { groupBy } from '../../lib/model/collections.ts';
import type { DiffLine } from '../../lib/model/diff/hunks.ts';
import { remarksOn } from '../../lib/model/review/phrases.ts';
import type { Location } from '../../lib/model/review/threads.ts';
import { ask } from '../core/api.ts';
import { change } from '../core/change.ts';
import { attempt, sentence } from '../core/toasts.ts';
import { View } from '../core/view.ts';
import { iconButton, sizeOf } from '../widgets/bits.ts';
import { moveUnsent } from '../widgets/editor.ts';
import { icon } from '../widgets/icons.ts';
import { heightOf, NxChunk, spotOf, type FileScene } from './chunk.ts';
import { composer } from './composer.ts';
import { itemsOf, numberOf, type Item, type Range, type Side, type Unfolded } from './rows.ts';
import { composerKey, isBesideCode, type Session } from './session.ts';
import { threadsView } from './thread.ts';

const CHUNK_ITEMS = 25;
const HEAD_HEIGHT = 38;
const WHOLE_FILE = 10_000_000;
const CONTEXT = 3;

/** Lists that are made anew for each render count as changed only if their content has. */
const byContent = {
  attribute: false,
  hasChanged: (now: unknown, before: unknown) => JSON.stringify(now) !== JSON.stringify(before),
};

export class NxFile extends View {
  static override properties = {
    file: { attribute: false },
    session: byContent,
    threads: byContent,
    composers: byContent,
    viewed: { attribute: false },
  };
  declare file: FileDiff;
  declare session: Session;
  declare threads: Thread[];
  declare composers: Location[];
  declare viewed: boolean;
  /** A collapsed file, once it has been loaded. */
  #opened: FileDiff | undefined;
  #unfolded: Unfolded | undefined;
  #chunks: Item[][] | undefined;
  #isFolded = false;
  #isNear = false;
  #selecting: { side: Side; from: number; to: number } | undefined;
  /** Lines that carry a thread and have been asked for, so that none is asked for twice. */
  readonly #fetchedFor = new Set<string>();

  constructor() {
    super();
    this.addEventListener('pointerdown', (event) => this.#startSelecting(event));
    this.addEventListener('pointerover', ({ target }) => this.#extendTo(target));
    this.addEventListener('contentvisibilityautostatechange', (event) => {
      this.#isNear = 'skipped' in event && !event.skipped;
      this.#watchChunks();
    });
    // A pointer has opened the field by now. This is for Enter, and for a screen reader.
    this.addEventListener(
      'click',
      ({ target, detail, shiftKey }) => detail === 0 && this.commentOn(target, shiftKey),
    );
  }

  toggleViewed(): void {
    const { uid, to } = this.session;
    attempt(change('markViewed', { id: uid, files: [this.file.path], viewed: !this.viewed, revision: to }));
  }

  fold(isFolded: boolean): void {
    this.#isFolded = isFolded;
    // What is under the reader's eyes must not jump away when a long file shrinks.
    if (isFolded && this.getBoundingClientRect().top < 0) this.scrollIntoView();
    this.requestUpdate();
  }

  commentOn(target: EventTarget | null, extending = false): void {
    const at = this.#lineOf(target);
    if (at) this.#compose({ side: at.side, from: at.line, to: at.line }, extending);
  }

  #lineOf(target: EventTarget | null): { side: Side; line: number } | undefined {
    if (!(target instanceof HTMLElement) || !target.matches('button.num:not([aria-disabled])'))
      return undefined;
    return { side: target.dataset.side === 'old' ? 'old' : 'new', line: Number(target.dataset.line) };
  }

  /** With Shift, the range goes on from the last field that was opened. */
  #compose({ side, from, to }: { side: Side; from: number; to: number }, extending: boolean): void {
    const last = extending
      ? this.composers.findLast((one) => one.side === side && one.line !== null)
      : undefined;
    const ends = [from, to, last?.line ?? from, last?.endLine ?? to];
    const location = { file: this.file.path, side, line: Math.min(...ends), endLine: Math.max(...ends) };
    if (last) moveUnsent(composerKey(this.session, last), composerKey(this.session, location));
    if (last) this.session.compose(last, false);
    this.session.compose(location, true);
  }

  #startSelecting({ target, button, shiftKey }: PointerEvent): void {
    // In a split diff, a selection of text keeps to the side that it started on.
    if (target instanceof Element)
      this.dataset.selecting = target.closest<HTMLElement>('code[data-of]')?.dataset.of ?? '';
    const at = button === 0 ? this.#lineOf(target) : undefined;
    if (!at) return;
    this.#selecting = { side: at.side, from: at.line, to: at.line };
    const listening = new AbortController();
    const finish = ({ type }: Event): void => {
      listening.abort();
      if (type === 'pointerup') this.#compose(this.#selecting!, shiftKey);
      this.#selecting = undefined;
      this.requestUpdate();
    };
    for (const type of ['pointerup', 'pointercancel'])
      addEventListener(type, finish, { signal: listening.signal });
    this.requestUpdate();
  }

  #extendTo(target: EventTarget | null): void {
    const number =
      this.#selecting &&
      target instanceof Element &&
      target.closest('.line')?.querySelector(`[data-side=${this.#selecting.side}]`);
    const at = this.#lineOf(number || null);
    if (!at || at.line === this.#selecting!.to) return;
    this.#selecting!.to = at.line;
    this.requestUpdate();
  }

  async #fetch(context: number): Promise<FileDiff> {
    const { uid, from, to } = this.session;
    return (await ask('reviewDiff', { id: uid, from: from ?? 0, to, files: [this.file.path], context }))
      .files[0]!;
  }

  #redraw(): void {
    this.#chunks = undefined;
    this.requestUpdate();
  }

  async #load(): Promise<void> {
    this.#opened = await this.#fetch(CONTEXT);
    this.#redraw();
  }

  async #unfold(side: Side, range: Range): Promise<void> {
    const lines =
      this.#unfolded?.lines ?? (await this.#fetch(WHOLE_FILE)).hunks.flatMap((hunk) => hunk.lines);
    (this.#unfolded ??= { lines, ranges: { old: [], new: [] } }).ranges[side].push(range);
    this.#redraw();
  }

  protected override willUpdate(changes: PropertyValues<this>): void {
    if (changes.has('viewed')) this.fold(this.viewed);
    if (changes.has('session')) this.#chunks = undefined;
  }

  #watchChunks(): void {
    for (const chunk of this.querySelectorAll('nx-chunk'))
      if (chunk instanceof NxChunk) chunk.watchScreen(this.#isNear);
  }

  protected override updated(): void {
    this.#watchChunks();
    // The browser lays a file out only near the screen, and until then takes this for its height.
    const height = HEAD_HEIGHT + (this.#isFolded ? 0 : heightOf(this.#chunks?.flat() ?? []));
    this.style.containIntrinsicHeight = `${this.#isFolded ? '' : 'auto '}${height}px`;
  }

  /** Never fold away a line that carries a comment, as one that has just arrived may. */
  #uncover(placed: Location[]): void {
    const wanted = placed.filter(({ side, endLine }) => !this.#fetchedFor.has(spotOf(side, endLine)));
    const items = wanted.length > 0 ? this.#chunks!.flat() : [];
    for (const { side, line, endLine } of wanted) {
      this.#fetchedFor.add(spotOf(side, endLine));
      if (!items.some((item) => !('hidden' in item) && numberOf(item, side) === endLine))
        attempt(this.#unfold(side, [line! - CONTEXT, endLine! + CONTEXT]));
    }
  }

  #body(file: FileDiff): unknown {
    const { session, threads, composers } = this;
    if (!this.#chunks) {
      const items = itemsOf(file, this.#unfolded, session.isSplit).filter(
        (item) => !file.collapsed || !('hidden' in item),
      );
      this.#chunks = Array.from({ length: Math.ceil(items.length / CHUNK_ITEMS) }, (_, at) =>
        items.slice(at * CHUNK_ITEMS, (at + 1) * CHUNK_ITEMS),
      );
    }
    const isBeside = (one: Location): boolean => isBesideCode(session, one);
    const bySpot = <Placed extends Location>(all: Placed[]): Map<string, Placed[]> =>
      groupBy(all.filter(isBeside), ({ side, endLine }) => spotOf(side, endLine));
    this.#uncover(
      [...threads.filter(({ resolved }) => session.from === null || !resolved), ...composers].filter(
        isBeside,
      ),
    );

    const { side, from = 0, to = 0 } = this.#selecting ?? {};
    const lines = (): DiffLine[] => this.#unfolded?.lines ?? file.hunks.flatMap((hunk) => hunk.lines);
    const scene: FileScene = {
      session,
      path: file.path,
      threads: bySpot(threads),
      composers: bySpot(composers),
      marked: [
        ...composers,
        ...(side ? [{ side, line: Math.min(from, to), endLine: Math.max(from, to) }] : []),
      ],
      showsCr: file.hunks.some((hunk) => hunk.lines.some(({ end }) => end === undefined)),
      codeOf: ({ line, endLine }) => {
        const own = lines().filter((one) => one.new! >= line! && one.new! <= endLine!);
        // With some of the lines folded away, a suggestion would drop them.
        return own.length === endLine! - line! + 1 ? own.map(({ text }) => text) : [];
      },
      unfold: (range) => attempt(this.#unfold('new', range)),
    };
    const [apart, fields] = [
      threads.filter((one) => !isBeside(one)),
      composers.filter((one) => !isBeside(one)),
    ];
    return html`${apart.length + fields.length > 0 ? html`<div class="talk">${threadsView(session, apart)}${fields.map((one) => composer(session, one))}</div>` : nothing}
      ${file.collapsed ? html`<p class="notice">This file is ${file.collapsed}, so it is not shown. <button @click=${() => attempt(this.#load())}>Show it</button></p>` : nothing}
      <div class="lines" ?data-split=${session.isSplit}>
        ${this.#chunks.map((items) => html`<nx-chunk .items=${items} .scene=${scene}></nx-chunk>`)}
      </div>`;
  }

  protected override render(): unknown {
    const file = this.#opened ?? this.file;
    const { path } = file;
    const open = this.threads.filter(({ resolved }) => !resolved).length;
    const isFolded = this.#isFolded && this.composers.length === 0;
    return html`<div class="file-head" tabindex="-1" data-stop="file">
        <button
          class="quiet square fold"
          aria-label="Show ${path}"
          aria-expanded=${!isFolded}
          @click=${() => this.fold(!isFolded)}
        >
          ${icon(ChevronRight)}
        </button>
        <h2 class="clip" title=${path}><bdi>${path}</bdi></h2>
        ${file.added + file.removed > 0 ? sizeOf(file) : nothing}
        <span class="count clip remarks"
          >${sentence(remarksOn({ ...file, viewed: false, collapsed: null }).join(' · '))}</span
        ><span class="grow"></span>
        ${open > 0 ? html`<span class="chip plain" title="Open threads">${icon(MessageSquare)}${open}</span>` : nothing}
        <label class="viewed"
          ><input
            type="checkbox"
            aria-label="Viewed ${path}"
            .checked=${live(this.viewed)}
            @change=${() => this.toggleViewed()}
          /><span class="wide-only">Viewed</span></label
        >
        ${iconButton(MessageSquarePlus, `Comment on ${path}`, () => this.session.compose({ file: path, line: null, endLine: null, side: file.new ? 'new' : 'old' }, true))}
      </div>
      ${isFolded ? nothing : this.#body(file)}`;
  }
}
customElements.define('nx-file', NxFile);
