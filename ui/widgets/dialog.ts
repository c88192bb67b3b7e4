import { html, render } from 'lit';
import { X } from 'lucide';
import { iconButton } from './bits.ts';

const MARGIN = 8;

export interface Opening {
  label: string;
  className: string;
  /** It opens beside this, and otherwise in the middle. */
  anchor?: Element | null | undefined;
}

function placeBeside(dialog: HTMLElement, anchor: Element): void {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const isBelow = innerHeight - bottom > Math.min(340, top);
  dialog.classList.add('anchored');
  dialog.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - dialog.offsetWidth - MARGIN))}px`;
  dialog.style[isBelow ? 'top' : 'bottom'] =
    `${Math.max(MARGIN, isBelow ? bottom + 4 : innerHeight - top + 4)}px`;
}

export const closeDialogs = (): void =>
  document.querySelectorAll('dialog').forEach((dialog) => dialog.close());

// A dialog belongs to the page that it was opened on.
addEventListener('popstate', closeDialogs);

/** Shows a modal dialog until its content gives a value, or the user leaves it. The browser gives the focus back. */
export function openDialog<Value = void>(
  { label, className, anchor }: Opening,
  content: (close: (value?: Value) => void) => unknown,
): Promise<Value | undefined> {
  const dialog = document.body.appendChild(
    Object.assign(document.createElement('dialog'), { className, ariaLabel: label }),
  );
  return new Promise((resolve) => {
    const close = (value?: Value): void => {
      dialog.close();
      dialog.remove();
      resolve(value);
    };
    dialog.addEventListener('close', () => close());
    dialog.addEventListener('mousedown', ({ target }) => target === dialog && close());
    render(content(close), dialog);
    dialog.showModal();
    if (anchor?.isConnected) placeBeside(dialog, anchor);
  });
}

/** A dialog with a title. */
export function openSheet<Value = void>(
  title: string,
  content: (close: (value?: Value) => void) => unknown,
  className = '',
): Promise<Value | undefined> {
  return openDialog<Value>(
    { label: title, className: `sheet ${className}` },
    (close) =>
      html`<header>
          <h2>${title}</h2>
          ${iconButton(X, 'Close', () => close())}
        </header>
        <div class="sheet-body">${content(close)}</div>`,
  );
}
