const MOST_SUGGESTIONS = 3;

/** Whether at most `edits` insertions, deletions, replacements or swaps turn `a` into `b`. */
function isWithin(edits: number, a: string, b: string): boolean {
  if (edits < Math.abs(a.length - b.length)) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length && at === b.length) return true;
  const skipping = (inA: number, inB: number): boolean =>
    isWithin(edits - 1, a.slice(at + inA), b.slice(at + inB));
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (swapped && skipping(2, 2));
}

/** The names that someone who typed `typed` most likely meant. */
export function suggest(typed: string, names: readonly string[]): string[] {
  const tests = [
    (name: string) => name.startsWith(typed),
    (name: string) => isWithin(typed.length > 4 ? 2 : 1, typed, name),
    (name: string) => typed.length > 2 && name.includes(typed),
  ];
  const found = new Set<string>();
  for (const test of tests) {
    for (const name of names) if (found.size < MOST_SUGGESTIONS && test(name)) found.add(name);
  }
  return [...found];
}

/** "Did you mean …? ", or nothing if no name is close. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const close = suggest(typed, names);
  return close.length > 0 ? `Did you mean ${close.map((name) => `'${name}'`).join(' or ')}? ` : '';
}
