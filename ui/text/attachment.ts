/** Attachments come from an origin of their own, so that nothing in one can reach the board. */
import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { Download, Maximize2, RotateCw } from 'lucide';
import { viewerOf } from '../../lib/model/viewers.ts';
import { ask } from '../core/api.ts';
import { attempt } from '../core/toasts.ts';
import { Resource, View } from '../core/view.ts';
import { errorLine, iconButton } from '../widgets/bits.ts';
import { openSheet } from '../widgets/dialog.ts';

async function addressOf(id: string, path: string): Promise<string> {
  const ticket = await ask('viewAttachment', { id, path });
  return `http://${location.hostname}:${ticket.port}${ticket.path}`;
}

/** An address lasts a short time, so it is asked for at the click. */
export function download(task: string, path: string): void {
  attempt(
    addressOf(task, path).then((address) =>
      Object.assign(document.createElement('a'), { href: `${address}?download`, download: '' }).click(),
    ),
  );
}

export function openAttachment(task: string, path: string): void {
  if (viewerOf(path) === undefined) return download(task, path);
  void openSheet(path, () => html`<nx-attachment .task=${task} .path=${path}></nx-attachment>`, 'viewer');
}

class NxAttachment extends View {
  static override properties = { task: {}, path: {}, version: {}, label: {} };
  declare task: string;
  declare path: string;
  /** Changes when the file is replaced or removed. Nothing else loads it again, which would stop a video. */
  declare version: string | undefined;
  declare label: string | undefined;
  readonly #address = new Resource(
    this,
    () => [this.task, this.path, this.version],
    () => addressOf(this.task, this.path),
    () => false,
  );

  #content(address: string): unknown {
    const name = this.label || this.path;
    const viewers = {
      image: () => html`<img src=${address} alt=${name} />`,
      video: () => html`<video src=${address} controls preload="metadata" aria-label=${name}></video>`,
      audio: () => html`<audio src=${address} controls preload="metadata" aria-label=${name}></audio>`,
      pdf: () => html`<iframe src=${address} title=${name} loading="lazy"></iframe>`,
      html: () => html`<iframe src=${address} title=${name} loading="lazy" sandbox="allow-scripts"></iframe>`,
      text: () => html`<iframe src=${address} title=${name} loading="lazy" sandbox=""></iframe>`,
    };
    const kind = viewerOf(this.path);
    return kind ? keyed(address, viewers[kind]()) : nothing;
  }

  protected override render(): unknown {
    const { task, path } = this;
    const [{ value, error }, kind] = [this.#address, viewerOf(path)];
    if (error) return errorLine(error);
    return html`<span class="viewer-bar">
        <span class="clip">${path}</span
        >${kind === 'html' ? html`<span class="chip">Sandboxed</span>` : nothing}<span class="grow"></span>
        ${kind === 'html' ? iconButton(RotateCw, `Reload ${path}`, () => this.#address.reload()) : nothing}
        ${kind && kind !== 'audio' && !this.closest('dialog') ? iconButton(Maximize2, `Enlarge ${path}`, () => openAttachment(task, path)) : nothing}
        ${iconButton(Download, `Download ${path}`, () => download(task, path))}
      </span>
      ${value ? this.#content(value) : nothing}`;
  }
}
customElements.define('nx-attachment', NxAttachment);
