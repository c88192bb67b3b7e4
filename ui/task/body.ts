import type { TaskPage } from 'git-nexus';
import { html, nothing, type PropertyValues } from 'lit';
import { GitMerge, Pencil } from 'lucide';
import { splitConflicts, type Conflict } from '../../lib/model/conflicts.ts';
import { change } from '../core/change.ts';
import { attempt, toast } from '../core/toasts.ts';
import { View } from '../core/view.ts';
import '../text/markdown.ts';
import { iconButton } from '../widgets/bits.ts';
import { editor, hasUnsent } from '../widgets/editor.ts';
import { icon } from '../widgets/icons.ts';
import { attachFor } from './attachments.ts';

type Body = Pick<TaskPage, 'body' | 'seen' | 'conflicted'>;

/** The description. Each save says which edits it started from, so what others have written since is merged, and not replaced. */
class NxBody extends View {
  static override properties = { task: { attribute: false } };
  declare task: TaskPage;
  #shown!: Body;
  #isEditing = false;
  /** Ticks are saved one after the other, each from what the last has left. */
  #ticking: Promise<unknown> = Promise.resolve();
  #unsavedTicks = 0;
  /** What the user has kept of each conflict so far. */
  #kept = new Map<number, string[]>();

  get #key(): string {
    return `body ${this.task.uid}`;
  }

  protected override willUpdate(changes: PropertyValues<this>): void {
    if (!changes.has('task') || this.#unsavedTicks > 0) return;
    if (this.#shown?.body !== this.task.body) this.#kept.clear();
    this.#shown = this.task;
    this.#isEditing ||= hasUnsent(this.#key);
  }

  #edit(isEditing: boolean): void {
    this.#isEditing = isEditing;
    this.requestUpdate();
  }

  async #save(body: string, seen: string[], words: string): Promise<void> {
    this.#shown = await change('saveBody', { id: this.task.uid, body, seen }, words);
    if (this.#shown.body !== body)
      toast({
        text: this.#shown.conflicted
          ? 'Someone changed the same lines meanwhile'
          : 'Merged with a change made meanwhile',
        hint: 'Both edits are kept.',
      });
    this.requestUpdate();
  }

  #tick(body: string): void {
    this.#shown = { ...this.#shown, body };
    this.#unsavedTicks++;
    this.requestUpdate();
    const saving = this.#ticking.then(async () => {
      const sent = this.#shown.body;
      const saved = await change('saveBody', { id: this.task.uid, body: sent, seen: this.#shown.seen });
      // With newer ticks on the screen, only an answer that holds nothing of others' may be built on.
      if (this.#shown.body === sent) this.#shown = saved;
      else if (saved.body === sent) this.#shown.seen = saved.seen;
    });
    attempt(saving);
    this.#ticking = saving
      .catch(() => (this.#shown = this.task))
      .finally(() => (this.#unsavedTicks--, this.requestUpdate()));
  }

  #settling(parts: (string | Conflict)[]): unknown {
    const conflicts = parts.flatMap((part, at) => (typeof part === 'string' ? [] : [{ ...part, at }]));
    const settle = (): void =>
      attempt(
        this.#save(
          parts.flatMap((part, at) => (typeof part === 'string' ? part : this.#kept.get(at)!)).join('\n'),
          this.#shown.seen,
          'Settled the conflict',
        ),
      );
    const keep = (at: number, lines: string[]): void => {
      this.#kept.set(at, lines);
      if (this.#kept.size === conflicts.length) settle();
      this.requestUpdate();
    };
    const option = (at: number, name: string, lines: string[]): unknown =>
      html`<button
        aria-pressed=${this.#kept.get(at)?.join('\n') === lines.join('\n')}
        @click=${() => keep(at, lines)}
      >
        ${name}
      </button>`;
    return html`<div class="conflict" role="group" aria-label="Conflict">
      <p>${icon(GitMerge)}<b>Two edits changed the same lines.</b> Keep one or both, or edit the text.</p>
      ${conflicts.map(
        ({ at, earlier, later }) =>
          html`<div class="sides">
              <div>
                <pre>${earlier.join('\n') || '(removed)'}</pre>
                ${option(at, 'Keep the earlier', earlier)}
              </div>
              <div>
                <pre>${later.join('\n') || '(removed)'}</pre>
                ${option(at, 'Keep the later', later)}
              </div>
            </div>
            <div class="toolbar">
              ${option(at, 'Keep both', [...earlier, ...later])}<button
                class="quiet"
                @click=${() => this.#edit(true)}
              >
                Edit by hand
              </button>
            </div>`,
      )}
    </div>`;
  }

  protected override render(): unknown {
    const { uid, attachments, checks } = this.task;
    const { body, conflicted, seen } = this.#shown;
    if (this.#isEditing) {
      const send = (text: string, base: string): Promise<void> =>
        this.#save(text, JSON.parse(base), 'Saved the description');
      return editor({
        key: this.#key,
        label: 'Description',
        initial: body,
        base: JSON.stringify(seen),
        task: uid,
        attach: attachFor(this.task),
        sendings: [{ label: 'Save', send, mayBeEmpty: true }],
        close: () => this.#edit(false),
      });
    }
    if (body === '')
      return html`<button class="invitation" @click=${() => this.#edit(true)}>Add a description…</button>`;
    const parts = conflicted ? splitConflicts(body) : [body];
    const text = parts
      .map((part) => (typeof part === 'string' ? part : '\n_(The conflict above is here.)_\n'))
      .join('\n');
    return html`${conflicted ? this.#settling(parts) : nothing}${iconButton(Pencil, 'Edit the description', () => this.#edit(true))}
      <nx-markdown
        .text=${text}
        .task=${uid}
        .attachments=${attachments}
        .checks=${checks}
        .save=${conflicted ? undefined : (ticked: string) => this.#tick(ticked)}
      ></nx-markdown>`;
  }
}
customElements.define('nx-body', NxBody);
