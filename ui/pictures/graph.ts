import { html, nothing, svg } from 'lit';
import { Focus, Maximize, Workflow, X, ZoomIn, ZoomOut } from 'lucide';
import { isOpen } from '../../lib/model/vocabulary.ts';
import { counted } from '../../lib/model/words.ts';
import { findTasks } from '../board/actions.ts';
import { ask } from '../core/api.ts';
import { navigated, numberParam, param, setParams, taskAddress } from '../core/router.ts';
import { attempt } from '../core/toasts.ts';
import { Resource, View } from '../core/view.ts';
import { emptyState, errorLine, errorState, iconButton, LOADING, segments } from '../widgets/bits.ts';
import { icon, statusIcon } from '../widgets/icons.ts';
import { anchorOf, pick } from '../widgets/picker.ts';
import { NODE, pictureOf, type Picture } from './graph-layout.ts';

const PADDING = 64;
const ZOOMS = { least: 20, readable: 60, most: 150, step: 20 };

function pathThrough([start, ...rest]: Picture['edges'][number]['points']): string {
  let last = start!;
  const curves = rest.map((point) => {
    const [from, middle] = [last, (last.x + point.x) / 2];
    last = point;
    return `C${middle},${from.y} ${middle},${point.y} ${point.x},${point.y}`;
  });
  return `M${start!.x},${start!.y}${curves.join('')}m-6,-4l6,4l-6,4`;
}

class NxGraph extends View {
  #laidOut: { key: string; picture: Picture } | undefined;
  readonly #data = new Resource(
    this,
    () => ({ id: param('root'), all: param('all') !== undefined }),
    async (input) => {
      const graph = await ask('taskGraph', input);
      const key = JSON.stringify(graph);
      if (this.#laidOut?.key !== key)
        this.#laidOut = { key, picture: pictureOf(graph, this.clientWidth - PADDING) };
      return { root: graph.root, picture: this.#laidOut.picture };
    },
  );

  constructor() {
    super();
    this.watch(navigated);
  }

  #zoomTo(percent: number): void {
    setParams({ zoom: Math.floor(Math.min(ZOOMS.most, Math.max(ZOOMS.least, percent))) }, 'replace');
  }

  #pan(event: PointerEvent & { currentTarget: HTMLElement }): void {
    if (event.buttons === 1 && event.pointerType === 'mouse')
      event.currentTarget.scrollBy(-event.movementX, -event.movementY);
  }

  #canvas({ width, height, nodes, edges }: Picture, root: string | null, zoom: number): unknown {
    return html`<div
      class="scroll canvas"
      tabindex="0"
      role="region"
      aria-label="Dependency graph"
      @pointermove=${(event: PointerEvent & { currentTarget: HTMLElement }) => this.#pan(event)}
    >
      <div class="drawing" .style=${`width: ${width}px; height: ${height}px; zoom: ${zoom}%`}>
        <svg width=${width} height=${height} aria-hidden="true">
          ${edges.toReversed().map(({ points, isParent, isCritical }) => svg`<path d=${pathThrough(points)} ?data-parent=${isParent} ?data-critical=${isCritical} />`)}
        </svg>
        ${nodes.map(
          ({ x, y, task, isCritical }) =>
            html`<a
              class="node"
              href=${taskAddress(task.id)}
              title=${task.title}
              draggable="false"
              data-task-id=${task.id}
              aria-current=${task.id === root ? 'true' : nothing}
              ?data-critical=${isCritical}
              ?data-closed=${!isOpen(task.status)}
              .style=${`left: ${x - NODE.width / 2}px; top: ${y - NODE.height / 2}px; width: ${NODE.width}px; height: ${NODE.height}px`}
              >${statusIcon(task.status)}<span>${task.title}</span>${isCritical ? html`<span class="unseen">, on the critical path</span>` : nothing}</a
            >`,
        )}
      </div>
    </div>`;
  }

  #content(picture: Picture, root: string | null): unknown {
    if (picture.nodes.length === 0)
      return emptyState(
        Workflow,
        'No task waits for another',
        'Give a task a dependency or an epic, on its page or with `nexus deps ID --add OTHER`.',
        param('all')
          ? nothing
          : html`<button @click=${() => setParams({ all: 1 })}>Show closed tasks too</button>`,
      );
    const [zoom, { critical, omitted, width, height }] = [
      numberParam('zoom') ??
        Math.round(
          Math.min(100, Math.max(ZOOMS.readable, (100 * (this.clientWidth - PADDING)) / picture.width)),
        ),
      picture,
    ];
    const fit = (): void =>
      this.#zoomTo(
        100 *
          Math.min(
            1,
            (this.clientWidth - PADDING) / width,
            (this.querySelector('.canvas')!.clientHeight - PADDING) / height,
          ),
      );
    return html`<div class="review-bar legend">
        ${critical.length > 0 ? html`<span><i class="stroke" data-critical></i>Critical path: ${counted(critical.length, 'open task')}</span>` : nothing}
        <span class="wide-only"><i class="stroke"></i>Comes before</span
        ><span class="wide-only"><i class="stroke" data-parent></i>Is part of</span>
        ${omitted > 0 ? html`<span>${omitted.toLocaleString('en')} more do not fit. Focus on a task to see those around it.</span>` : nothing}<span
          class="grow"
        ></span>
        <div>
          ${iconButton(ZoomOut, 'Zoom out', () => this.#zoomTo(zoom - ZOOMS.step))}${iconButton(ZoomIn, 'Zoom in', () => this.#zoomTo(zoom + ZOOMS.step))}${iconButton(Maximize, 'Fit to the window', fit)}
        </div>
      </div>
      ${this.#canvas(picture, root, zoom)}`;
  }

  protected override render(): unknown {
    const { value, error } = this.#data;
    const root = param('root');
    const focus = (event: Event): void =>
      attempt(
        pick({ label: 'Focus on a task', anchor: anchorOf(event), more: findTasks }).then(
          (choice) => choice && setParams({ root: choice.value.id }),
        ),
      );
    return html`<header class="page-head">
        <h1>Graph</h1>
        ${root ? html`<button class="chip term" aria-label="Stop focusing on ${root}" @click=${() => setParams({ root: null })}><span>${root}</span>${icon(X)}</button>` : nothing}<span
          class="grow"
        ></span>
        <button class="quiet" aria-label="Focus on a task" @click=${focus}>
          ${icon(Focus)}<span class="wide-only">Focus on a task</span>
        </button>
        ${
          root
            ? nothing
            : segments(
                'Which tasks',
                [
                  ['', 'Open'],
                  ['1', 'All'],
                ],
                param('all') ? '1' : '',
                (all) => setParams({ all }),
              )
        }
      </header>
      ${value ? [errorLine(error), this.#content(value.picture, value.root)] : error ? errorState(error) : LOADING}`;
  }
}
customElements.define('nx-graph', NxGraph);
