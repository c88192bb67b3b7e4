import { html } from 'lit';
import { ACTIONS, type TaskAction } from '../board/actions.ts';
import { MOD } from '../core/keys.ts';
import { openSheet } from '../widgets/dialog.ts';
import { PLACES } from './places.ts';

const actions: TaskAction[] = Object.values(ACTIONS);

const SECTIONS: Record<string, string[][]> = {
  Anywhere: [
    [`${MOD} k`, 'Command palette'],
    ['c', 'New task'],
    ['z', 'Undo'],
    ['?', 'These keys'],
    ...PLACES.map(({ key, label }) => [`g ${key}`, label]),
  ],
  'Board and list': [
    ['/', 'Filter'],
    ['j k h l', 'Move the focus; arrows do too'],
    ['Enter', 'Open the task'],
    ['Shift ← →', 'Move it to the next group'],
    ['x', 'Select it'],
    ['Shift ↑ ↓', 'Select it and the next'],
    [`${MOD} a`, 'Select all that match'],
    ['.', 'Its menu'],
    ['Esc', 'Clear the selection, or go back'],
  ],
  'A task, or the selected ones': actions.flatMap(({ key, label }) => (key ? [[key, label]] : [])),
  Review: [
    ['j k', 'Next and previous line'],
    ['n p', 'Next and previous change'],
    ['N P', 'Next and previous thread'],
    ['] [', 'Next and previous file'],
    ['c', 'Comment on the line, or reply'],
    ['r', 'Mark the file as viewed, and go on'],
    ['m', 'Unified or split'],
    ['v', 'Give your verdict'],
    [`${MOD} Enter`, 'Send what you typed'],
  ],
};

export function openKeyHelp(): void {
  const row = ([keys, meaning]: string[]): unknown =>
    html`<div>
      <dt>${meaning}</dt>
      <dd>${keys!.split(' ').map((key) => html`<kbd>${key}</kbd>`)}</dd>
    </div>`;
  const sections = Object.entries(SECTIONS).map(
    ([title, rows]) =>
      html`<section>
        <h3>${title}</h3>
        <dl>${rows.map(row)}</dl>
      </section>`,
  );
  void openSheet(
    'Keyboard shortcuts',
    () => html`<div class="key-help" tabindex="0" role="group" aria-label="Shortcuts">${sections}</div>`,
  );
}
