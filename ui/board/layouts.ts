/** The two ways to lay groups out. Both draw only the cards in view, and say which those are. */
import '@lit-labs/virtualizer';
import type { RangeChangedEvent } from '@lit-labs/virtualizer';
import { FlowLayout } from '@lit-labs/virtualizer/layouts/flow.js';
import type { Board, BoardGroup, Card } from 'git-nexus';
import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { Plus } from 'lucide';
import type { Grouping } from '../../lib/model/vocabulary.ts';
import { iconButton } from '../widgets/bits.ts';
import { cardView } from './card.ts';
import { openCreate } from './create.ts';
import { cardAt, groupIcon, groupName, presetFor } from './grouping.ts';

/** A card's place, or a group's heading if `at` is -1. */
export interface Spot {
  group: number;
  at: number;
}

export interface Scene {
  board: Board;
  grouping: Grouping;
  selected: ReadonlyMap<string, unknown>;
  /** The columns that are on the screen, or near it. */
  columns: { first: number; last: number };
  /** Hears which cards one scroller shows. */
  sees(scroller: string, spots: Spot[]): void;
}

/** The usual layout draws 1,000 px beyond the screen, and in two rounds if its first guess of a card's height is too large. */
class NearFlow extends FlowLayout {
  protected override _overhang = 100;
  override _itemSize = { width: 100, height: 70 };
}

const FLOW = { type: NearFlow };
const spotsOf = new WeakMap<object, Spot[]>();

/** The same array for the same data, so that the virtualiser does not start over. */
function remembered(owner: object, make: () => Spot[]): Spot[] {
  if (!spotsOf.has(owner)) spotsOf.set(owner, make());
  return spotsOf.get(owner)!;
}

const cardSpots = ({ count }: BoardGroup, group: number): Spot[] =>
  Array.from({ length: count }, (_, at) => ({ group, at }));

export function listSpots(board: Board): Spot[] {
  return remembered(board, () =>
    board.groups.flatMap((own, group) =>
      own.count > 0 ? [{ group, at: -1 }].concat(cardSpots(own, group)) : [],
    ),
  );
}

function heading({ board, grouping }: Scene, group: BoardGroup): TemplateResult {
  const name = groupName(grouping, group);
  return html`${groupIcon(grouping, group, board.labels)}
    <h2 class="clip" title=${name}>${name}</h2>
    <span class="count">${group.count.toLocaleString('en')}</span
    >${iconButton(Plus, `New task in ${name}`, () => openCreate(presetFor(grouping, group)))}`;
}

function scroller(scene: Scene, name: string, spots: Spot[], kind: 'card' | 'row'): TemplateResult {
  const { board, selected, grouping } = scene;
  const cardOf = ({ group, at }: Spot): Card | undefined =>
    board.groups[group] && cardAt(board.groups[group], at);
  const draw = (spot: Spot | undefined): unknown => {
    // While its items are being replaced, the virtualiser may ask for one that is no more.
    if (!spot || !board.groups[spot.group]) return html`<div></div>`;
    if (spot.at < 0)
      return html`<div class="slot group-head" data-group=${spot.group}>
        ${heading(scene, board.groups[spot.group]!)}
      </div>`;
    const card = cardOf(spot);
    return cardView(card, kind, {
      ...spot,
      isSelected: selected.has(card?.uid ?? ''),
      labels: board.labels,
      showsEpic: grouping !== 'epic',
    });
  };
  return html`<lit-virtualizer
    scroller
    .layout=${FLOW}
    .items=${spots}
    .renderItem=${draw}
    .keyFunction=${(spot: Spot | undefined, at: number) => (spot ? `${spot.group} ${cardOf(spot)?.uid ?? spot.at}` : at)}
    @rangeChanged=${({ first, last }: RangeChangedEvent) => scene.sees(name, spots.slice(Math.max(0, first), last + 1))}
  ></lit-virtualizer>`;
}

export function columnsView(scene: Scene): unknown {
  const { board, grouping, columns } = scene;
  return repeat(
    board.groups,
    ({ key }) => `${grouping} ${key}`,
    (own, group) => {
      const isNear = group >= columns.first && group <= columns.last;
      const cards = (): unknown =>
        own.count === 0
          ? html`<p class="none">No tasks</p>`
          : scroller(
              scene,
              own.key,
              remembered(own, () => cardSpots(own, group)),
              'card',
            );
      return html`<section class="column" data-group=${group} aria-label=${groupName(grouping, own)}>
        ${
          isNear
            ? html`<div class="group-head">${heading(scene, own)}</div>
                ${cards()}`
            : ''
        }
      </section>`;
    },
  );
}

export const listView = (scene: Scene): unknown => scroller(scene, 'list', listSpots(scene.board), 'row');
