/** Renders Markdown from its tokens, and never through HTML: so markup in a text stays text, and nothing is fetched for it. */
import type { Attachment, Check } from 'git-nexus';
import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import { Image } from 'lucide';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { decodePath } from '../../lib/model/viewers.ts';
import { View } from '../core/view.ts';
import { icon } from '../widgets/icons.ts';
import { openAttachment } from './attachment.ts';
import { checkCard } from './check-card.ts';
import { toggleCheckbox } from './checkboxes.ts';
import { smallDiff } from './code.ts';

/** Longer text, or one with such a run of marks, is shown as it is, as the parser's time can grow with the square of its length. */
const LONGEST = 200_000;
const LONG_RUN = /[*_~[>]{500}/;
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;

function attachedPath(href: string): string | undefined {
  const path = /^attachment:(?:\.\/)?([^#?]+)/.exec(href)?.[1];
  return path && decodePath(path);
}

class NxMarkdown extends View {
  static override properties = Object.fromEntries(
    ['text', 'task', 'attachments', 'checks', 'replaced', 'save'].map((name) => [name, { attribute: false }]),
  );
  declare text: string;
  /** The uid of the task that `attachment:` links are of. */
  declare task: string | undefined;
  declare attachments: Attachment[] | undefined;
  /** With these, `nexus-check` blocks are cards. */
  declare checks: Check[] | undefined;
  /** With these lines, a `suggestion` block is the change that it makes to them. */
  declare replaced: string[] | undefined;
  /** With this, checkboxes can be ticked. */
  declare save: ((text: string) => void) | undefined;
  #parsed: { text: string; tokens: Token[] | undefined } | undefined;
  #boxes = 0;
  /** The attachments that the paragraph in hand links to. */
  #linked: string[] = [];

  #viewer(path: string, label = ''): unknown {
    const version = this.attachments?.find((one) => one.path === path)?.oid;
    return html`<nx-attachment
      .task=${this.task}
      .path=${path}
      .version=${version}
      .label=${label}
    ></nx-attachment>`;
  }

  #link({ href, text, type, tokens }: Tokens.Link | Tokens.Image): unknown {
    const [path, task] = [attachedPath(href), this.task];
    // An image on another host would tell that host who reads the task, and when.
    const content = type === 'image' ? html`${icon(Image)} ${text || href}` : this.#all(tokens);
    if (path === undefined || task === undefined)
      return SAFE_LINK.test(href)
        ? html`<a href=${href} target="_blank" rel="noopener noreferrer">${content}</a>`
        : html`<span title=${href}>${content}</span>`;
    if (type === 'image') return this.#viewer(path, text);
    this.#linked.push(path);
    return html`<button class="link" @click=${() => openAttachment(task, path)}>${content}</button>`;
  }

  #item({ task, checked, tokens, text }: Tokens.ListItem): unknown {
    if (!task) return html`<li>${this.#all(tokens)}</li>`;
    const nth = this.#boxes++;
    const toggle = (): void => this.save?.(toggleCheckbox(this.text, nth));
    return html`<li class="task">
      <input
        type="checkbox"
        aria-label=${text.split('\n', 1)[0] || 'Done'}
        .checked=${live(checked === true)}
        ?disabled=${!this.save}
        @change=${toggle}
      />
      <div>${this.#all(tokens)}</div>
    </li>`;
  }

  #code({ text, lang = '', raw }: Tokens.Code, isTop: boolean): unknown {
    const language = lang.split(/\s/, 1)[0]!;
    if (language === 'nexus-check' && isTop && this.checks && /\n\s*(```|~~~)+\s*$/.test(raw))
      return checkCard(text, this.checks);
    if (language !== 'suggestion' || !this.replaced)
      return html`<nx-code .text=${text} .language=${language}></nx-code>`;
    const added = text === '' ? [] : text.split('\n');
    return html`<figure class="suggestion">
      <figcaption>Suggested change</figcaption>
      ${smallDiff([...this.replaced.map((line) => ({ sign: '-', text: line })), ...added.map((line) => ({ sign: '+', text: line }))])}
    </figure>`;
  }

  #table({ header, rows }: Tokens.Table): unknown {
    return html`<div class="table" tabindex="0" role="group" aria-label="Table">
      <table>
        <thead>
          <tr>
            ${header.map((cell) => html`<th data-align=${cell.align ?? nothing}>${this.#all(cell.tokens)}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${rows.map(
            (row) =>
              html`<tr>
                ${row.map((cell) => html`<td data-align=${cell.align ?? nothing}>${this.#all(cell.tokens)}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>`;
  }

  #one(token: MarkedToken, isTop: boolean): unknown {
    switch (token.type) {
      case 'paragraph':
        return html`<p>${this.#all(token.tokens)}</p>`;
      // The page's own headings take the first two levels.
      case 'heading':
        return html`<div
          role="heading"
          aria-level=${Math.min(6, Math.max(3, token.depth + 1))}
          data-depth=${token.depth}
        >
          ${this.#all(token.tokens)}
        </div>`;
      case 'list':
        return token.ordered
          ? html`<ol start=${token.start}>
              ${this.#all(token.items)}
            </ol>`
          : html`<ul>
              ${this.#all(token.items)}
            </ul>`;
      case 'list_item':
        return this.#item(token);
      case 'blockquote':
        return html`<blockquote>${this.#all(token.tokens)}</blockquote>`;
      case 'code':
        return this.#code(token, isTop);
      case 'table':
        return this.#table(token);
      case 'link':
      case 'image':
        return this.#link(token);
      case 'strong':
        return html`<strong>${this.#all(token.tokens)}</strong>`;
      case 'em':
        return html`<em>${this.#all(token.tokens)}</em>`;
      case 'del':
        return html`<del>${this.#all(token.tokens)}</del>`;
      case 'codespan':
        return html`<code>${token.text}</code>`;
      case 'hr':
        return html`<hr />`;
      case 'br':
        return html`<br />`;
      case 'text':
        return token.tokens ? this.#all(token.tokens) : withoutEntities(token.text);
      case 'escape':
        return token.text;
      case 'html':
        return token.block
          ? html`<p class="raw">${withoutComments(token.text).trim() || nothing}</p>`
          : withoutComments(token.text);
      case 'checkbox':
      case 'def':
      case 'space':
        return nothing;
    }
  }

  #all(tokens: readonly Token[], isTop = false): unknown[] {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- only extensions make other tokens, and there are none
    return (tokens as MarkedToken[]).map((token) => {
      const shown = this.#one(token, isTop);
      return isTop ? [shown, this.#linked.splice(0).map((path) => this.#viewer(path))] : shown;
    });
  }

  protected override render(): unknown {
    const { text } = this;
    this.#boxes = 0;
    try {
      if (this.#parsed?.text !== text) {
        this.#parsed = { text, tokens: undefined };
        if (text.length <= LONGEST && !LONG_RUN.test(text))
          this.#parsed.tokens = Lexer.lex(text, { gfm: true, breaks: true });
      }
      if (this.#parsed.tokens) return this.#all(this.#parsed.tokens, true);
    } catch {
      // It nests too deep.
    }
    return html`<p class="raw">${text}</p>`;
  }
}
customElements.define('nx-markdown', NxMarkdown);

/** Other trackers leave their own marks in comments. The editor still shows them. */
function withoutComments(text: string): string {
  return text.replace(/<!--[^]{0,2000}?-->/g, '');
}

const ENTITIES: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\u00a0',
  mdash: '—',
  ndash: '–',
  hellip: '…',
  copy: '©',
  rarr: '→',
  larr: '←',
};

function withoutEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|([a-z]+));/gi, (entity, number?: string, name?: string) =>
    number
      ? String.fromCodePoint(Number(`0${number}`))
      : Object.hasOwn(ENTITIES, name!)
        ? ENTITIES[name!]!
        : entity,
  );
}
