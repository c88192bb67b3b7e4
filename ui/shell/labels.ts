import { html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { Eraser, Tags } from 'lucide';
import { ask } from '../core/api.ts';
import { change } from '../core/change.ts';
import { attempt } from '../core/toasts.ts';
import { Resource, View } from '../core/view.ts';
import { emptyState, errorLine, iconButton, LOADING } from '../widgets/bits.ts';
import { openSheet } from '../widgets/dialog.ts';
import { lineField } from '../widgets/line-field.ts';

const NO_COLOR = '#9a9aa5';

/** A colour field takes only six digits. */
const longForm = (color: string): string => (color.length === 4 ? color.replace(/\w/g, '$&$&') : color);

class NxLabels extends View {
  readonly #data = new Resource(
    this,
    () => ({}),
    (input) => ask('listLabels', input),
  );

  protected override render(): unknown {
    const labels = this.#data.value?.labels;
    if (!labels) return this.#data.error ? errorLine(this.#data.error) : LOADING;
    if (labels.length === 0)
      return emptyState(Tags, 'No tags yet', 'Tag a task, and its colour can be set here.');
    const paint = (name: string, color: string | null): void => attempt(change('setLabel', { name, color }));
    return html`<ul class="labels">
      ${repeat(
        labels,
        ({ name }) => name,
        ({ name, color, description, open }) =>
          html`<li>
            <input
              type="color"
              aria-label="Colour of ${name}"
              .value=${longForm(color ?? NO_COLOR)}
              @change=${(event: Event & { target: HTMLInputElement }) => paint(name, event.target.value)}
            />
            <b class="clip">${name}</b>
            ${lineField({ key: `label ${name}`, label: `Description of ${name}`, placeholder: 'When to use it', value: description ?? '', save: (text) => change('setLabel', { name, description: text }) })}
            <span class="count">${open} open</span
            >${color ? iconButton(Eraser, `Clear the colour of ${name}`, () => paint(name, null)) : nothing}
          </li>`,
      )}
    </ul>`;
  }
}
customElements.define('nx-labels', NxLabels);

export function openLabels(): void {
  void openSheet('Labels', () => html`<nx-labels></nx-labels>`);
}
