import type { Note, TaskPage } from 'git-nexus';
import { html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { Ellipsis, Pencil, Trash2 } from 'lucide';
import { change } from '../core/change.ts';
import { param, setParams } from '../core/router.ts';
import { View } from '../core/view.ts';
import { ago, avatar, iconButton, segments } from '../widgets/bits.ts';
import { editor, hasUnsent } from '../widgets/editor.ts';
import { icon } from '../widgets/icons.ts';
import { anchorOf, menu } from '../widgets/picker.ts';
import { attachFor } from './attachments.ts';
import { historyRow } from './history.ts';
import { section } from './section.ts';

export const HISTORY_SHOWN = 200;

class NxNote extends View {
  static override properties = { task: { attribute: false }, note: { attribute: false } };
  declare task: TaskPage;
  declare note: Note;
  #isEditing = false;

  #edit(isEditing: boolean): void {
    this.#isEditing = isEditing;
    this.requestUpdate();
  }

  protected override render(): unknown {
    const { task, note } = this;
    const [key, id] = [`note ${task.uid} ${note.id}`, task.uid];
    const choices = [
      { label: 'Edit', icon: icon(Pencil), value: () => this.#edit(true) },
      {
        label: 'Remove',
        icon: icon(Trash2),
        value: () => change('noteTask', { id, remove: note.id }, 'Removed the note'),
      },
    ];
    const send = (text: string): Promise<unknown> =>
      change('noteTask', { id, edit: note.id, text }, 'Edited the note');
    return html`<div class="byline">
        ${avatar(note.author)}<b class="clip">${note.author}</b>${ago(note.time)}<span class="grow"></span>
        ${iconButton(Ellipsis, `Actions for the note by ${note.author}`, (event) => menu({ label: 'Choose an action', anchor: anchorOf(event), choices }))}
      </div>
      ${
        this.#isEditing || hasUnsent(key)
          ? editor({
              key,
              label: 'Note',
              initial: note.text,
              task: id,
              attach: attachFor(task),
              sendings: [{ label: 'Save', send }],
              close: () => this.#edit(false),
            })
          : html`<nx-markdown .text=${note.text} .task=${id} .attachments=${task.attachments}></nx-markdown>`
      }`;
  }
}
customElements.define('nx-note', NxNote);

export function activity(task: TaskPage): unknown {
  const { uid, notes, history, historyLength } = task;
  const tab = param('history') ? 'history' : 'notes';
  const tools = segments(
    'Activity',
    [
      ['notes', `Notes ${notes.length}`],
      ['history', `History ${historyLength}`],
    ],
    tab,
    (chosen) => setParams({ history: chosen === 'history' ? 'recent' : null }, 'replace'),
  );
  const send = (text: string): Promise<unknown> => change('noteTask', { id: uid, text });
  const content =
    tab === 'history'
      ? html`<ol class="events">
            ${repeat(history.toReversed(), (_, at) => historyLength - at, historyRow)}
          </ol>
          ${history.length < historyLength ? html`<button @click=${() => setParams({ history: 'all' }, 'replace')}>Show all ${historyLength}</button>` : nothing}`
      : html`${repeat(
          notes,
          ({ id }) => id,
          (note) => html`<nx-note .task=${task} .note=${note}></nx-note>`,
        )}
        ${editor({ key: `new note ${uid}`, label: 'Add a note', task: uid, attach: attachFor(task), sendings: [{ label: 'Add the note', send }] })}`;
  return section('Activity', content, { tools });
}
