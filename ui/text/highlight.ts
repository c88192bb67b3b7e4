/** Colours code. The result is pieces of text with a class each, so no markup from a highlighter ever reaches the page. */
import { html } from 'lit';
import type { Span } from '../../lib/model/diff/words.ts';
import { grammarFor } from './languages.ts';

export type Piece = [text: string, className: string];

/** Grammars take too long on minified code. */
const LONGEST_LINE = 2000;
const MOST_CHARACTERS = 200_000;
const ENTITIES: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&#x27;': "'",
};
/** The marks that reorder text, with which code can be made to read as other code. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

/** Each line's pieces; undefined for a language that is not known. */
export async function highlight(lines: readonly string[], language: string): Promise<Piece[][] | undefined> {
  const [name, load] = grammarFor(language) ?? [];
  const code = lines.join('\n');
  if (!name || !load || code.length > MOST_CHARACTERS || lines.some(({ length }) => length > LONGEST_LINE))
    return undefined;
  const [{ default: engine }, { default: grammar }] = await Promise.all([
    import('highlight.js/lib/core'),
    load(),
  ]);
  if (!engine.getLanguage(name)) engine.registerLanguage(name, grammar);
  // A hunk may start inside a block comment.
  const lead = /^\s+\*[ /]|^\s+\*$/.test(lines[0] ?? '') ? '/*\n' : '';

  const [result, classes]: [Piece[][], string[]] = [[[]], []];
  for (const [token, opened] of engine
    .highlight(lead + code, { language: name })
    .value.matchAll(/<span class="([^" ]*)[^"]*">|<\/span>|\n|[^<\n]+/g)) {
    if (opened !== undefined) classes.push(opened);
    else if (token === '</span>') classes.pop();
    else if (token === '\n') result.push([]);
    else
      result
        .at(-1)!
        .push([token.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity), classes.at(-1) ?? '']);
  }
  return result.slice(lead ? 1 : 0);
}

/** A line with its colours, and with the words in `marks` marked. */
export function painted(
  text: string,
  pieces: readonly Piece[] = [[text, '']],
  marks: readonly Span[] = [],
): unknown[] {
  const cuts = marks.flat();
  const parts: unknown[] = [];
  let [offset, next] = [0, 0];
  for (const [piece, className] of pieces) {
    const end = offset + piece.length;
    while (offset < end) {
      while (cuts[next]! <= offset) next++;
      const part = text
        .slice(offset, (offset = Math.min(end, cuts[next] ?? end)))
        .replace(REORDERING, '\ufffd');
      parts.push(
        next % 2 === 1
          ? html`<mark class=${className}>${part}</mark>`
          : className
            ? html`<span class=${className}>${part}</span>`
            : part,
      );
    }
  }
  return parts;
}
