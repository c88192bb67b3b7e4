/** The lines between which a body keeps two edits that overlap. */
export const [OPENS, PARTS, CLOSES] = ['<<<<<<< earlier edit', '=======', '>>>>>>> later edit'];

export interface Conflict {
  earlier: string[];
  later: string[];
}

/** A body as its plain lines and its conflicts. Of nested ones it finds the innermost. */
export function splitConflicts(body: string): (string | Conflict)[] {
  const parts: (string | Conflict)[] = [];
  let lines: string[] = [];
  for (const line of body.split('\n')) {
    const opens = line === CLOSES ? lines.lastIndexOf(OPENS) : -1;
    const middle = opens < 0 ? -1 : lines.indexOf(PARTS, opens);
    if (middle < 0) lines.push(line);
    else {
      for (const plain of lines.slice(0, opens)) parts.push(plain);
      parts.push({ earlier: lines.slice(opens + 1, middle), later: lines.slice(middle + 1) });
      lines = [];
    }
  }
  return [...parts, ...lines];
}
