import { html, type PropertyValues } from 'lit';
import { View } from '../core/view.ts';
import { highlight, painted, type Piece } from './highlight.ts';

/** A block of code. It shows at once, and takes its colours when they are ready. */
class NxCode extends View {
  static override properties = { text: {}, language: {} };
  declare text: string;
  declare language: string;
  #pieces: Piece[][] | undefined;

  protected override willUpdate(changes: PropertyValues<this>): void {
    if (!changes.has('text')) return;
    const { text } = this;
    this.#pieces = undefined;
    void highlight(text.split('\n'), this.language).then(
      (pieces) => {
        if (text === this.text) this.#pieces = pieces;
        this.requestUpdate();
      },
      () => {},
    );
  }

  protected override render(): unknown {
    const lines =
      this.#pieces &&
      this.text.split('\n').map((line, at) => [at > 0 ? '\n' : '', painted(line, this.#pieces![at])]);
    return html`<pre><code>${lines ?? this.text}</code></pre>`;
  }
}
customElements.define('nx-code', NxCode);

/** Lines that go and lines that come, as a suggestion or an edit of a description shows them. */
export function smallDiff(
  lines: { sign: string; text: string; words?: [number, number][] | undefined }[],
): unknown {
  const classes: Record<string, string> = { '+': 'add', '-': 'del' };
  return html`<div class="small-diff">
    ${lines.map(({ sign, text, words }) => html`<div class=${classes[sign] ?? ''} data-sign=${sign}>${painted(text, undefined, words)}</div>`)}
  </div>`;
}
