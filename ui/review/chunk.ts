/** Some rows of a diff. It holds their room, and draws them only when they come near the screen. */
import type { Thread } from 'git-nexus';
import { html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { ArrowDownToLine, ArrowUpToLine, UnfoldVertical } from 'lucide';
import type { DiffLine } from '../../lib/model/diff/hunks.ts';
import type { Location } from '../../lib/model/review/threads.ts';
import { counted } from '../../lib/model/words.ts';
import { View } from '../core/view.ts';
import { highlight, painted, type Piece } from '../text/highlight.ts';
import { iconButton } from '../widgets/bits.ts';
import { icon } from '../widgets/icons.ts';
import { composer } from './composer.ts';
import { numberOf, type Gap, type Item, type Range, type Row, type Side } from './rows.ts';
import { composerKey, type Session } from './session.ts';
import { threadsView } from './thread.ts';

const ROW_HEIGHT = 20;
const GAP_HEIGHT = 28;
const LINES_UNFOLDED = 20;
const SIDES = ['old', 'new'] as const;

/** What a file tells its chunks. Threads and fields are by `spotOf` the line that they follow. */
export interface FileScene {
  session: Session;
  path: string;
  threads: Map<string, Thread[]>;
  composers: Map<string, Location[]>;
  /** The lines that are being selected, or commented on. */
  marked: Pick<Location, 'side' | 'line' | 'endLine'>[];
  showsCr: boolean;
  codeOf(location: Location): string[];
  unfold(range: Range): void;
}

export const heightOf = (items: Item[]): number =>
  items.reduce((sum, item) => sum + ('hidden' in item ? GAP_HEIGHT : ROW_HEIGHT), 0);

export const spotOf = (side: Side, line: number | null): string => `${side} ${line}`;

const colours = new WeakMap<DiffLine, Piece[]>();
const observers = new WeakMap<Element, IntersectionObserver>();

function observerIn(root: Element): IntersectionObserver {
  const draw = (entries: IntersectionObserverEntry[]): void => {
    for (const { isIntersecting, target } of entries)
      if (isIntersecting && target instanceof NxChunk) void target.draw();
  };
  if (!observers.has(root))
    observers.set(root, new IntersectionObserver(draw, { root, rootMargin: '400px' }));
  return observers.get(root)!;
}

export class NxChunk extends View {
  static override properties = { items: { attribute: false }, scene: { attribute: false } };
  declare items: Item[];
  declare scene: FileScene;
  #isDrawn = false;

  #observer: IntersectionObserver | undefined;

  /** Its file says when, as to watch every chunk of a large diff would slow each frame. */
  watchScreen(isNear: boolean): void {
    this.#observer ??= observerIn(this.closest('.scroll')!);
    this.#observer[isNear && !this.#isDrawn ? 'observe' : 'unobserve'](this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observer?.unobserve(this);
  }

  get isDrawn(): boolean {
    return this.#isDrawn;
  }

  /** Whether it has a row that the keys stop at. */
  holds(stop: string): boolean {
    const isStop = (row: Row): boolean | undefined =>
      stop === 'thread'
        ? SIDES.some((side) => this.scene.threads.has(spotOf(side, numberOf(row, side))))
        : stop === 'line' || row.startsChange;
    return stop !== 'file' && this.items.some((item) => !('hidden' in item) && isStop(item));
  }

  async draw(): Promise<void> {
    if (this.#isDrawn) return;
    this.#isDrawn = true;
    this.#observer?.unobserve(this);
    this.requestUpdate();
    await this.updateComplete;
  }

  protected override updated(): void {
    this.style.height = this.#isDrawn ? '' : `${heightOf(this.items)}px`;
    // The text is painted first. Its colours follow.
    if (this.#isDrawn) setTimeout(() => void this.#colour().catch(() => {}));
  }

  async #colour(): Promise<void> {
    const runs: DiffLine[][] = [[]];
    for (const item of this.items) {
      if ('hidden' in item) runs.push([]);
      else runs.at(-1)!.push(...new Set([item.left, item.right].filter((line) => line !== undefined)));
    }
    let hasNew = false;
    for (const run of runs) {
      for (const side of SIDES) {
        const lines = run.filter((line) => line[side] !== null);
        const own = new Set(
          lines.filter((line) => !colours.has(line) && (side === 'new' || line.new === null)),
        );
        const pieces =
          own.size > 0
            ? await highlight(
                lines.map(({ text }) => text),
                this.scene.path,
              )
            : undefined;
        for (const [at, line] of lines.entries()) if (pieces && own.has(line)) colours.set(line, pieces[at]!);
        hasNew ||= pieces !== undefined;
      }
    }
    if (hasNew) this.requestUpdate();
  }

  #gap({ hidden: [first, last], isFirst, isLast }: Gap): unknown {
    const { scene } = this;
    const isLong = last - first >= LINES_UNFOLDED;
    return html`<div class="gap">
      ${isLong && !isFirst ? iconButton(ArrowDownToLine, `Show the next ${LINES_UNFOLDED} lines`, () => scene.unfold([first, first + LINES_UNFOLDED - 1])) : nothing}
      ${isLong && !isLast ? iconButton(ArrowUpToLine, `Show the previous ${LINES_UNFOLDED} lines`, () => scene.unfold([last - LINES_UNFOLDED + 1, last])) : nothing}
      <button class="quiet" @click=${() => scene.unfold([first, last])}>
        ${icon(UnfoldVertical)}Show ${counted(last - first + 1, 'line')}
      </button>
    </div>`;
  }

  #number(line: DiffLine | undefined, side: Side): unknown {
    const number = line?.[side];
    const kind = !line ? 'void' : line.old === null ? 'add' : line.new === null ? 'del' : '';
    if (!number) return html`<span class="num ${kind}"></span>`;
    const isMarked = this.scene.marked.some(
      (one) => one.side === side && number >= one.line! && number <= one.endLine!,
    );
    const canComment = side === 'new' || this.scene.session.from === null;
    return html`<button
      class="num ${kind}"
      tabindex="-1"
      data-side=${side}
      data-line=${number}
      ?data-marked=${isMarked}
      aria-disabled=${canComment ? nothing : 'true'}
      aria-label="Comment on ${side} line ${number}"
    ></button>`;
  }

  #code(line: DiffLine | undefined, side: Side): unknown {
    if (!line) return html`<code class="void"></code>`;
    const kind = line.old === null ? 'add' : line.new === null ? 'del' : '';
    const end =
      line.end === 'none'
        ? 'no newline at the end'
        : line.end === 'crlf' && this.scene.showsCr
          ? '␍'
          : nothing;
    return html`<code class=${kind} data-of=${side} data-end=${end}
      >${painted(line.text, colours.get(line), line.words)}</code
    >`;
  }

  #talk(row: Row, side: Side): unknown {
    const { session, threads, composers } = this.scene;
    const spot = spotOf(side, numberOf(row, side));
    if (!threads.has(spot) && !composers.has(spot)) return nothing;
    const fields = repeat(
      composers.get(spot) ?? [],
      (location) => composerKey(session, location),
      (location) => composer(session, location, this.scene.codeOf(location)),
    );
    return html`<div class="talk" data-of=${side}>
      ${threadsView(session, threads.get(spot) ?? [])}${fields}
    </div>`;
  }

  #row(row: Row): unknown {
    const { left, right } = row;
    const { isSplit } = this.scene.session;
    return html`<div class="line" data-stop=${row.startsChange ? 'line change' : 'line'}>
        ${this.#number(isSplit ? left : right, 'old')}${isSplit ? this.#code(left, 'old') : nothing}${this.#number(right, 'new')}${this.#code(right, 'new')}
      </div>
      ${this.#talk(row, 'old')}${this.#talk(row, 'new')}`;
  }

  protected override render(): unknown {
    return this.#isDrawn
      ? this.items.map((item) => ('hidden' in item ? this.#gap(item) : this.#row(item)))
      : nothing;
  }
}
customElements.define('nx-chunk', NxChunk);
