import type { Board, TaskSummary } from 'git-nexus';
import { html, nothing } from 'lit';
import { Inbox, Plus, SearchX, X } from 'lucide';
import { isOneOf } from '../../lib/model/collections.ts';
import type { Delta } from '../../lib/model/delta.ts';
import { GROUPINGS, PAGE_SIZE, type Grouping } from '../../lib/model/vocabulary.ts';
import { counted } from '../../lib/model/words.ts';
import { ask, takeFirstBoard } from '../core/api.ts';
import { bindKeys } from '../core/keys.ts';
import { changed } from '../core/live.ts';
import { navigated, param, setParams } from '../core/router.ts';
import { attempt } from '../core/toasts.ts';
import { Resource, View } from '../core/view.ts';
import { selection, WHOLE_REPOSITORY, workspace } from '../core/workspace.ts';
import { emptyState, errorState, iconButton, LOADING } from '../widgets/bits.ts';
import { icon } from '../widgets/icons.ts';
import { anchorOf } from '../widgets/picker.ts';
import { ACTIONS, offerActions, type TaskAction } from './actions.ts';
import { groupChooser, scopeChooser, sortChooser, SORTS } from './controls.ts';
import { openCreate } from './create.ts';
import { Handling, type Surface } from './handling.ts';
import { cardAt } from './grouping.ts';
import { columnsView, listView, type Scene, type Spot } from './layouts.ts';
import './query-bar.ts';

/** So many columns to each side of the screen are drawn too. */
const SPARE_COLUMNS = 2;
const NARROWEST_COLUMN = 224;
const SORT_KEYS = Object.keys(SORTS).filter((key): key is keyof typeof SORTS => key in SORTS);
const BULK_ACTIONS: TaskAction[] = [
  ACTIONS.status,
  ACTIONS.priority,
  ACTIONS.assignee,
  ACTIONS.tags,
  ACTIONS.parent,
  ACTIONS.remove,
];

function viewInput() {
  const [group, sort] = [param('group'), param('sort')];
  return {
    ...selection(),
    group: isOneOf(GROUPINGS, group) ? group : 'status',
    sort: isOneOf(SORT_KEYS, sort) ? sort : undefined,
  } as const;
}

/** The board and the list. The server filters and groups; this holds only the pages in view. */
class NxBoard extends View implements Surface {
  static override properties = { isList: { type: Boolean } };
  declare isList: boolean;
  readonly #handling = new Handling(this);
  /** The pages that each scroller shows, each as its group's key and its number. */
  readonly #pages = new Map<string, [string, number][]>();
  #firstColumn = 0;
  /** Counts the checks of the selection, whose answers may cross. */
  #turn = 0;
  readonly #data = new Resource(this, viewInput, async (input) => {
    const board =
      takeFirstBoard() ??
      (await ask('boardOf', { ...input, pages: [...this.#pages.values()].flat().slice(-200) }));
    this.#handling.keepFocus(this.board === undefined);
    return { board, grouping: input.group };
  });

  constructor() {
    super();
    this.watch(navigated, () => {
      this.#data.follow();
      if (this.#handling.selected.size > 0) this.#handling.clear();
    });
    this.watch(workspace.moved);
    this.watch(changed, (delta) => attempt(this.#takeIn(delta)));
    this.whileShown(() => bindKeys(this.#handling.keys));
    this.whileShown(() =>
      offerActions(
        () => this.#handling.targets,
        () => document.activeElement?.closest('[data-uid]'),
      ),
    );
  }

  get board(): Board | undefined {
    return this.#data.value?.board;
  }

  get grouping(): Grouping {
    return this.#data.value?.grouping ?? 'status';
  }

  async selectAll(): Promise<TaskSummary[]> {
    const address = location.href;
    const { tasks } = await ask('listTasks', { ...selection(), all: this.grouping === 'status' });
    return address === location.href ? tasks : [];
  }

  async cardsBetween(group: number, first: number, last: number): Promise<TaskSummary[]> {
    const [address, { key }] = [location.href, this.board!.groups[group]!];
    const places = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    const pages = [...new Set(places.map((at) => Math.floor(at / PAGE_SIZE)))].map(
      (page): [string, number] => [key, page],
    );
    const read = (await ask('boardOf', { ...viewInput(), pages })).groups.find((one) => one.key === key);
    return read && address === location.href ? places.flatMap((at) => cardAt(read, at) ?? []) : [];
  }

  /** No action may reach a task that has left the view. Whether one still matches is for the server to say. */
  async #takeIn({ tasks, removed, everything }: Delta): Promise<void> {
    const { selected } = this.#handling;
    if (
      selected.size === 0 ||
      !(everything || [...removed, ...tasks.map(({ uid }) => uid)].some((uid) => selected.has(uid)))
    )
      return;
    const turn = ++this.#turn;
    const matching = new Map((await this.selectAll()).map((task) => [task.uid, task]));
    if (turn !== this.#turn) return;
    for (const uid of selected.keys()) {
      if (matching.has(uid)) selected.set(uid, matching.get(uid)!);
      else selected.delete(uid);
    }
    this.requestUpdate();
  }

  #sees(scroller: string, spots: Spot[]): void {
    const groups = this.board?.groups ?? [];
    const cards = spots.filter(({ group, at }) => at >= 0 && groups[group]);
    const pages = new Map(
      cards.map(({ group, at }) => [
        `${group} ${Math.floor(at / PAGE_SIZE)}`,
        [groups[group]!.key, Math.floor(at / PAGE_SIZE)] satisfies [string, number],
      ]),
    );
    this.#pages.delete(scroller);
    this.#pages.set(scroller, [...pages.values()]);
    if (cards.some(({ group, at }) => at < groups[group]!.count && !cardAt(groups[group]!, at)))
      this.#data.reload();
  }

  #scrolled({ target }: Event & { target: HTMLElement }): void {
    const first = Math.floor((target.scrollLeft / target.scrollWidth) * target.childElementCount);
    if (first !== this.#firstColumn) this.requestUpdate();
    this.#firstColumn = first;
  }

  #content(board: Board): unknown {
    if (board.count === 0) {
      return param('q')
        ? emptyState(
            SearchX,
            'No task matches',
            'Take a term away, or look in the whole repository.',
            html`<button @click=${() => setParams({ q: null })}>Clear the filter</button>`,
          )
        : emptyState(
            Inbox,
            'No tasks here yet',
            'Create one, or bring in a backlog with `nexus import`.',
            html`<button class="primary" @click=${() => openCreate()}>${icon(Plus)}New task</button>`,
          );
    }
    const scene: Scene = {
      board,
      grouping: this.grouping,
      selected: this.#handling.selected,
      columns: {
        first: Math.min(this.#firstColumn, board.groups.length) - SPARE_COLUMNS,
        last: this.#firstColumn + innerWidth / NARROWEST_COLUMN + SPARE_COLUMNS,
      },
      sees: (scroller, spots) => this.#sees(scroller, spots),
    };
    return this.isList
      ? html`<div class="list">${listView(scene)}</div>`
      : html`<div
          class="columns"
          @scroll=${(event: Event & { target: HTMLElement }) => this.#scrolled(event)}
        >
          ${columnsView(scene)}
        </div>`;
  }

  #selectionBar(): unknown {
    const { selected, targets } = this.#handling;
    if (selected.size === 0) return nothing;
    return html`<div class="bulk" role="toolbar" aria-label="Selected tasks">
      <b>${selected.size.toLocaleString('en')} selected</b>
      ${BULK_ACTIONS.map((action) => html`<button class="quiet" aria-label=${action.label} @click=${(event: Event) => attempt(action.run(targets, anchorOf(event)))}>${icon(action.icon)}<span class="wide-only">${action.label}</span></button>`)}
      ${iconButton(X, 'Clear the selection', () => this.#handling.clear())}
    </div>`;
  }

  protected override render(): unknown {
    const { board } = this;
    const { error } = this.#data;
    const elsewhere = board?.elsewhere
      ? html`<button class="quiet" @click=${() => setParams({ scope: WHOLE_REPOSITORY })}>
          ${board.elsewhere} more on other branches
        </button>`
      : nothing;
    return html`<header class="page-head">
        <h1>${this.isList ? 'List' : 'Board'}</h1>
        <span class="count" role="status"
          >${board ? counted(board.count, this.grouping === 'status' || param('q') ? 'task' : 'open task') : nothing}</span
        >${elsewhere}
        <span class="grow"></span>
        ${scopeChooser()}${groupChooser()}${sortChooser()}
        <button class="primary" aria-label="New task" @click=${() => openCreate()}>
          ${icon(Plus)}<span class="wide-only">New task</span>
        </button>
      </header>
      <nx-query .error=${board && error?.code !== 'remote_unreachable' ? error : undefined}></nx-query>
      ${board ? this.#content(board) : error ? errorState(error, error.code === 'unauthorized' ? nothing : undefined) : LOADING}
      ${this.#selectionBar()}`;
  }
}
customElements.define('nx-board', NxBoard);
