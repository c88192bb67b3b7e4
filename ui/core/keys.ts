/** Single-key shortcuts. They rest while the user types, and while a dialog is open. */

/** By name, such as `j`, `Shift+ArrowLeft`, `Mod+k` or `g b`. A handler that returns false passes the key on. */
export type Keymap = Record<string, (event: KeyboardEvent) => unknown>;

const PREFIX_MS = 1200;
const keymaps: Keymap[] = [];
let prefixedAt = -Infinity;

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

/** Returns the step that takes the keys away. Later ones come first. */
export function bindKeys(keymap: Keymap): () => void {
  keymaps.unshift(keymap);
  return () => void keymaps.splice(keymaps.indexOf(keymap), 1);
}

/** A key's name. The Enter that ends a composition, as in Chinese or Japanese, has none. */
export function nameOf({ key, metaKey, ctrlKey, shiftKey, altKey, isComposing }: KeyboardEvent): string {
  if (isComposing || key === undefined) return '';
  return `${metaKey || ctrlKey ? 'Mod+' : ''}${altKey ? 'Alt+' : ''}${shiftKey && key.length > 1 ? 'Shift+' : ''}${key}`;
}

document.addEventListener('keydown', (event) => {
  const typed = nameOf(event);
  const isTyping =
    event.target instanceof Element &&
    event.target.matches('textarea, select, input:not([type=checkbox], [type=radio])');
  if (event.defaultPrevented || document.querySelector('dialog[open]') || (isTyping && typed !== 'Mod+k'))
    return;
  const name = event.timeStamp - prefixedAt < PREFIX_MS ? `g ${typed}` : typed;
  prefixedAt = name === 'g' ? event.timeStamp : -Infinity;
  if (keymaps.some((keymap) => Object.hasOwn(keymap, name) && keymap[name]!(event) !== false))
    event.preventDefault();
});

const FRAMES = { toAppear: 120, toSettle: 20 };
let seeking: AbortController | undefined;

/** Focuses an element as soon as it is there. A virtual list draws it some frames after it is asked, and may then draw it anew. */
export function focusWhenShown(find: () => HTMLElement | null | undefined): void {
  seeking?.abort();
  const { signal } = (seeking = new AbortController());
  const look = (frames: number, held: Element | null): void => {
    if (signal.aborted || frames === 0 || ![held, document.body].includes(document.activeElement)) return;
    const element = find();
    if (element !== document.activeElement) element?.focus();
    const now = document.activeElement;
    requestAnimationFrame(() =>
      look(Math.min(frames - 1, element === now ? FRAMES.toSettle : Infinity), now),
    );
  };
  look(FRAMES.toAppear, document.activeElement);
}
