import { Lexer, type Token } from 'marked';

const BOX = /(?<=(?:[-*+]|\d[.)])[ \t]+\[)[ xX](?=\])/g;

function statesIn(tokens: readonly Token[]): boolean[] {
  return tokens.flatMap((token): boolean[] => [
    ...(token.type === 'list_item' && token.task ? [token.checked === true] : []),
    ...statesIn('items' in token ? token.items : ('tokens' in token && token.tokens) || []),
  ]);
}

/** The text with its nth checkbox turned over. What only looks like one, as in a code block, is told apart by trying it. */
export function toggleCheckbox(text: string, nth: number): string {
  const wanted = !statesIn(Lexer.lex(text))[nth];
  for (const { index } of [...text.matchAll(BOX)].slice(nth)) {
    const tried = `${text.slice(0, index)}${wanted ? 'x' : ' '}${text.slice(index + 1)}`;
    if (statesIn(Lexer.lex(tried))[nth] === wanted) return tried;
  }
  return text;
}
