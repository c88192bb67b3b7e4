import { html, type PropertyValues } from 'lit';
import uPlot from 'uplot';
import { DAY } from '../../lib/model/dates.ts';
import { View } from '../core/view.ts';
import { themed } from '../shell/commands.ts';

const HEIGHT = 240;
const DARK = matchMedia('(prefers-color-scheme: dark)');

export interface Plot {
  data: uPlot.AlignedData;
  /** `colour` turns a token of the style sheet, such as `--accent`, into what a canvas takes. */
  series(colour: (token: string) => string): uPlot.Series[];
  /** The stretch of time to show, in seconds. */
  span: [number, number];
  isWhole?: boolean;
}

export const DAY_SECONDS = DAY / 1000;
const YEAR_SECONDS = 360 * DAY_SECONDS;

const dateName =
  (parts: Intl.DateTimeFormatOptions) =>
  (seconds: number): string =>
    new Date(seconds * 1000).toLocaleDateString('en', { month: 'short', ...parts });

/** A chart over time. It is drawn again when its data, its width or the theme changes. */
class NxChart extends View {
  static override properties = { plot: { attribute: false }, label: {} };
  declare plot: Plot;
  declare label: string;
  #chart: uPlot | undefined;

  constructor() {
    super();
    this.watch(themed, () => this.#draw());
    this.whileShown(() => {
      const [resizing, draw] = [
        new ResizeObserver(() => this.#chart?.setSize({ width: this.clientWidth, height: HEIGHT })),
        (): void => this.#draw(),
      ];
      resizing.observe(this);
      DARK.addEventListener('change', draw);
      return () => {
        resizing.disconnect();
        DARK.removeEventListener('change', draw);
        this.#chart?.destroy();
      };
    });
  }

  protected override updated(changes: PropertyValues<this>): void {
    if (changes.has('plot')) this.#draw();
  }

  #draw(): void {
    const holder = this.querySelector('div')!;
    const colour = (token: string): string => {
      holder.style.color = `var(${token})`;
      return getComputedStyle(holder).color;
    };
    const { data, span, isWhole } = this.plot;
    const axis = {
      stroke: colour('--muted'),
      font: `11px ${getComputedStyle(this).fontFamily}`,
      ticks: { show: false },
    };
    const options: uPlot.Options = {
      width: this.clientWidth,
      height: HEIGHT,
      padding: [10, 28, 0, 0],
      series: [
        {
          label: 'Day',
          value: (_, seconds) =>
            seconds === null ? '–' : dateName({ day: 'numeric', year: 'numeric' })(seconds),
        },
        ...this.plot.series(colour),
      ],
      scales: { x: { range: span }, y: { range: (_, __, most) => [0, Math.max(1, most ?? 0) * 1.08] } },
      axes: [
        {
          ...axis,
          grid: { show: false },
          size: 30,
          space: 70,
          incrs: [1, 2, 3, 7, 14, 30, 60, 180, 365].map((days) => days * DAY_SECONDS),
          values: (_, splits) =>
            splits.map(dateName(span[1] - span[0] > YEAR_SECONDS ? { year: 'numeric' } : { day: 'numeric' })),
        },
        {
          ...axis,
          grid: { stroke: colour('--line'), width: 1 },
          size: 52,
          ...(isWhole && {
            incrs: [0, 1, 2, 3, 4, 5].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power)),
          }),
        },
      ],
      cursor: { y: false, drag: { x: false } },
    };
    holder.style.color = '';
    this.#chart?.destroy();
    this.#chart = new uPlot(options, data, holder);
  }

  protected override render(): unknown {
    return html`<div role="img" aria-label=${this.label}></div>`;
  }
}
customElements.define('nx-chart', NxChart);
