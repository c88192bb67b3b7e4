/** Selecting, focusing and moving cards, by pointer and by key. */
import type { Board, TaskSummary } from 'git-nexus';
import { ArrowUpRight } from 'lucide';
import type { Grouping } from '../../lib/model/vocabulary.ts';
import { focusWhenShown, type Keymap } from '../core/keys.ts';
import { go, taskAddress } from '../core/router.ts';
import { attempt } from '../core/toasts.ts';
import { icon } from '../widgets/icons.ts';
import { menu } from '../widgets/picker.ts';
import { actionChoices } from './actions.ts';
import { cardAt, moveTasks, spotOfTask } from './grouping.ts';
import { listSpots, type Spot } from './layouts.ts';

export interface Surface extends HTMLElement {
  readonly board: Board | undefined;
  readonly grouping: Grouping;
  readonly isList: boolean;
  requestUpdate(): void;
  /** These two give nothing if the view has changed before the answer came. */
  selectAll(): Promise<TaskSummary[]>;
  cardsBetween(group: number, first: number, last: number): Promise<TaskSummary[]>;
}

const closest = (target: EventTarget | null, selector: string): HTMLElement | null =>
  target instanceof Element ? target.closest(selector) : null;

/** Where the focus last was, to go on from when its card has moved, or the user comes back to the view. */
let last: { address: string; spot: Spot; uid: string } | undefined;

export class Handling {
  readonly selected = new Map<string, TaskSummary>();
  readonly #surface: Surface;
  /** Where a range that is selected with Shift starts. */
  #mark: Spot | undefined;
  #dragged: { cards: TaskSummary[]; from: string } | undefined;

  constructor(surface: Surface) {
    this.#surface = surface;
    surface.addEventListener('click', (event) => this.#click(event));
    surface.addEventListener('contextmenu', (event) => this.#openMenu(event));
    surface.addEventListener('focusin', ({ target }) => this.#noteFocus(target));
    surface.addEventListener('dragstart', (event) => this.#startDrag(event));
    surface.addEventListener('dragover', (event) => this.#dragOver(event));
    surface.addEventListener('drop', (event) => this.#drop(event));
    surface.addEventListener('dragend', () => this.#endDrag());
  }

  /** The selected cards, as they are now, or else the focused one. */
  get targets(): TaskSummary[] {
    const focused = this.#cardAt(this.#spotOf(document.activeElement));
    return this.selected.size > 0 ? [...this.selected.values()] : focused ? [focused] : [];
  }

  get keys(): Keymap {
    const steps = {
      j: [0, 1],
      k: [0, -1],
      l: [1, 0],
      h: [-1, 0],
      ArrowDown: [0, 1],
      ArrowUp: [0, -1],
      ArrowRight: [1, 0],
      ArrowLeft: [-1, 0],
    } as const;
    return {
      ...Object.fromEntries(
        Object.entries(steps).map(([key, [across, down]]) => [key, () => this.#step(across, down)]),
      ),
      'Shift+ArrowDown': () => this.#extend(1),
      'Shift+ArrowUp': () => this.#extend(-1),
      'Shift+ArrowRight': () => this.#shift(1),
      'Shift+ArrowLeft': () => this.#shift(-1),
      x: () => this.#toggle(this.#spotOf(document.activeElement)),
      '.': (event) => this.#openMenu(event),
      'Mod+a': () => attempt(this.#surface.selectAll().then((cards) => this.#select(cards))),
      Escape: () => this.selected.size > 0 && this.clear(),
    };
  }

  clear(): void {
    this.selected.clear();
    this.#mark = undefined;
    this.#surface.requestUpdate();
  }

  /** Call it before new cards are drawn. The focus stays with its card, or at its place if that has gone. */
  keepFocus(isFirstDraw: boolean): void {
    const hasFocus = this.#spotOf(document.activeElement) !== undefined;
    const before = last?.address === location.href && (isFirstDraw || hasFocus) ? last : undefined;
    if (!before) return;
    requestAnimationFrame(() => {
      const groups = this.#surface.board?.groups ?? [];
      const spot = spotOfTask(groups, before.uid, before.spot.group) ?? {
        ...before.spot,
        at: Math.min(before.spot.at, (groups[before.spot.group]?.count ?? 0) - 1),
      };
      if (spot.at < 0) return;
      if (document.activeElement === document.body) void this.#focus(spot);
      else if (closest(document.activeElement, '[data-uid]')?.dataset.uid === before.uid)
        focusWhenShown(() => this.#linkAt(spot));
    });
  }

  #noteFocus(target: EventTarget | null): void {
    const [spot, uid] = [this.#spotOf(target), closest(target, '[data-uid]')?.dataset.uid];
    if (spot && uid) last = { address: location.href, spot, uid };
  }

  #extend(down: number): void {
    const spot = this.#spotOf(document.activeElement);
    if (spot) this.#select([this.#cardAt(spot), this.#cardAt({ ...spot, at: spot.at + down })]);
    this.#step(0, down);
  }

  #select(cards: (TaskSummary | undefined)[]): void {
    for (const card of cards) if (card) this.selected.set(card.uid, card);
    this.#surface.requestUpdate();
  }

  #groupOf(target: EventTarget | null): number | undefined {
    const group = closest(target, '[data-group]')?.dataset.group;
    return group === undefined ? undefined : Number(group);
  }

  #spotOf(target: EventTarget | null): Spot | undefined {
    const at = closest(target, '[data-uid]')?.dataset.at;
    return at === undefined ? undefined : { group: this.#groupOf(target)!, at: Number(at) };
  }

  #cardAt(spot: Spot | undefined): TaskSummary | undefined {
    const group = spot && this.#surface.board?.groups[spot.group];
    return group && cardAt(group, spot.at);
  }

  /** An action on a selected card is for the whole selection. */
  #withSelection(card: TaskSummary): TaskSummary[] {
    return this.selected.has(card.uid) ? [...this.selected.values()] : [card];
  }

  #toggle(spot: Spot | undefined): void {
    const card = this.#cardAt(spot);
    this.#mark = spot;
    this.#select(card && !this.selected.delete(card.uid) ? [card] : []);
  }

  #click(event: MouseEvent): void {
    const { target, shiftKey, metaKey, ctrlKey } = event;
    const [spot, mark] = [this.#spotOf(target), this.#mark];
    if (!spot) return;
    if (closest(target, '[data-menu]')) return this.#openMenu(event);
    const isBox = closest(target, '[data-select]') !== null;
    // With nothing selected, Ctrl and a click open a new tab, as on any link.
    if (!isBox && !shiftKey && !((metaKey || ctrlKey) && this.selected.size > 0)) return;
    if (!isBox) event.preventDefault();
    if (!shiftKey || mark?.group !== spot.group || mark.at === spot.at) return this.#toggle(spot);
    const [first, end] = [Math.min(mark.at, spot.at), Math.max(mark.at, spot.at)];
    attempt(this.#surface.cardsBetween(spot.group, first, end).then((cards) => this.#select(cards)));
  }

  #openMenu(event: Event): void {
    const card = this.#cardAt(this.#spotOf(event.target));
    if (!card) return;
    event.preventDefault();
    const anchor = closest(event.target, '[data-uid]')!.querySelector('[data-menu]');
    const cards = this.#withSelection(card);
    const open = {
      label: 'Open',
      icon: icon(ArrowUpRight),
      key: 'Enter',
      value: () => go(taskAddress(card.id)),
    };
    menu({
      label: 'Choose an action',
      anchor,
      choices: [...(cards.length === 1 ? [open] : []), ...actionChoices(cards, anchor)],
    });
  }

  #linkAt({ group, at }: Spot): HTMLElement | null {
    return this.#surface.querySelector(`[data-group="${group}"] > [data-at="${at}"] a`);
  }

  async #focus(spot: Spot): Promise<void> {
    const { board, isList } = this.#surface;
    const column = this.#surface.querySelector(`.column[data-group="${spot.group}"]`);
    const index = isList
      ? listSpots(board!).findIndex(({ group, at }) => group === spot.group && at === spot.at)
      : spot.at;
    const find = (): HTMLElement | null => this.#linkAt(spot);
    column?.scrollIntoView({ inline: 'nearest', block: 'nearest' });
    const scroller = (column ?? this.#surface).querySelector('lit-virtualizer');
    // A list that has just been made scrolls only once it has measured its first cards.
    if (scroller && !scroller.querySelector('.slot')) await scroller.layoutComplete;
    if (!find()) scroller?.element(index)?.scrollIntoView({ block: 'center' });
    focusWhenShown(find);
  }

  #step(across: number, down: number): void {
    const groups = this.#surface.board?.groups ?? [];
    const here = this.#spotOf(document.activeElement);
    const from = here ?? (last?.address === location.href ? last.spot : undefined) ?? { group: 0, at: 0 };
    const [leaves, at] = [
      here && this.#surface.isList && (from.at + down < 0 || from.at + down >= groups[from.group]!.count),
      from.at + (here ? down : 0),
    ];
    const direction = here ? across || (leaves ? down : 0) : 0;
    let group = from.group + direction;
    while (groups[group]?.count === 0) group += direction || 1;
    const count = groups[group]?.count;
    if (count)
      void this.#focus({
        group,
        at: leaves ? (down > 0 ? 0 : count - 1) : Math.max(0, Math.min(count - 1, at)),
      });
  }

  /** Dragging, by key. */
  #shift(direction: number): void {
    const spot = this.#spotOf(document.activeElement);
    const [card, groups] = [this.#cardAt(spot), this.#surface.board?.groups];
    const to = spot && groups?.[spot.group + direction];
    if (!card || !to) return;
    attempt(moveTasks(this.#surface.grouping, this.#withSelection(card), groups[spot.group]!.key, to.key));
  }

  #startDrag(event: DragEvent): void {
    const spot = this.#spotOf(event.target);
    const card = this.#cardAt(spot);
    if (!card) return;
    this.#dragged = { cards: this.#withSelection(card), from: this.#surface.board!.groups[spot!.group]!.key };
    event.dataTransfer!.effectAllowed = 'move';
    event.dataTransfer!.setData('text/plain', this.#dragged.cards.map(({ id }) => id).join(' '));
  }

  #light(group: number | undefined): void {
    for (const element of this.#surface.querySelectorAll<HTMLElement>('.column, .slot'))
      element.toggleAttribute('data-drop', element.dataset.group === String(group));
  }

  #dragOver(event: DragEvent): void {
    const group = this.#dragged && this.#groupOf(event.target);
    if (group !== undefined) event.preventDefault();
    this.#light(group);
  }

  #drop(event: DragEvent): void {
    const [dragged, to] = [this.#dragged, this.#surface.board?.groups[this.#groupOf(event.target) ?? -1]];
    this.#endDrag();
    if (!dragged || !to) return;
    event.preventDefault();
    if (to.key !== dragged.from)
      attempt(moveTasks(this.#surface.grouping, dragged.cards, dragged.from, to.key));
  }

  #endDrag(): void {
    this.#dragged = undefined;
    this.#light(undefined);
  }
}
