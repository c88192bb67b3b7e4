/** What this browser keeps: the secret, the theme, and text that is not sent yet. It outlives a reload where the browser allows. */

/** Storage may be full, or turned off. Values then last as long as the page. */
function ifPossible<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const isTyped = (key: string): boolean => /^(text|base) /.test(key);

/** A tab works on its own copy, and gets its own text back at a reload, so that another tab cannot change it under the user's hands. */
const memory = new Map<string, string>(
  ifPossible(() => [localStorage, sessionStorage].flatMap((storage) => Object.entries(storage))),
);

export const recall = (key: string): string | null => memory.get(key) ?? null;

export function remember(key: string, value: string | null): void {
  if (value === null) memory.delete(key);
  else memory.set(key, value);
  ifPossible(() => {
    for (const storage of isTyped(key) ? [sessionStorage, localStorage] : [localStorage]) {
      if (value === null) storage.removeItem(key);
      else storage.setItem(key, value);
    }
  });
}

/** Takes the value that another tab may have stored since. */
export function adopt(key: string): void {
  const stored = ifPossible(() => localStorage.getItem(key));
  if (stored) memory.set(key, stored);
}

export const keysStartingWith = (prefix: string): string[] =>
  [...memory.keys()].filter((key) => key.startsWith(prefix));
