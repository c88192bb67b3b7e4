/** What this browser keeps: the secret, the theme, and text that is not sent yet. It outlives a reload where the browser allows. */
const memory = new Map<string, string | null>();

export function recall(key: string): string | null {
  try {
    return memory.has(key) ? memory.get(key)! : localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function remember(key: string, value: string | null): void {
  memory.set(key, value);
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {
    // Full, or turned off. The value still lasts as long as the page.
  }
}

/** Whether another tab has stored the key since. If so, that value counts from now on. */
export function adopt(key: string): boolean {
  const before = recall(key);
  memory.delete(key);
  if (recall(key) === null) memory.set(key, before);
  return recall(key) !== before;
}

export function keysStartingWith(prefix: string): string[] {
  try {
    return [...new Set([...Object.keys(localStorage), ...memory.keys()])].filter(
      (key) => key.startsWith(prefix) && recall(key) !== null,
    );
  } catch {
    return [];
  }
}
