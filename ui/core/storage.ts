/** What this browser keeps: the secret, the theme, and text that is not sent yet. It outlives a reload where the browser allows. */

/** Storage may be full, or turned off. Values then last as long as the page. */
function ifPossible<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A tab works on its own copy, so that another cannot change a text under the user's hands. */
const memory = new Map<string, string>(ifPossible(() => Object.entries(localStorage)));
const written = new Set<string>();

export const recall = (key: string): string | null => memory.get(key) ?? null;

export function remember(key: string, value: string | null): void {
  if (value === null) memory.delete(key);
  else memory.set(key, value);
  written.add(key);
  ifPossible(() => (value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value)));
}

/** Takes the value that another tab may have stored since. */
export function adopt(key: string): void {
  const stored = ifPossible(() => localStorage.getItem(key));
  if (stored) memory.set(key, stored);
}

export const keysStartingWith = (prefix: string): string[] =>
  [...memory.keys()].filter((key) => key.startsWith(prefix));

// Another tab may have dropped or replaced what was typed here.
addEventListener('pagehide', () => {
  for (const key of written) if (/^(text|base) /.test(key) && memory.has(key)) remember(key, recall(key));
});
