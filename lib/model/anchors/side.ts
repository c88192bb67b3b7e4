import type { Lines } from '../diff/lines.ts';

/** A line has no partner yet, or has several that are equally likely and so gets none. */
export const FREE = -1;
export const AMBIGUOUS = -2;

/** The token of what stands before and after each file, and for lines that are known to be unchanged. No real line has it. */
export const BORDER = 0;

const HEAVIEST_LINE = 20;
const CLOSER = /^([)\]}]|<\/|\*\/|(end|fi|done|esac)\b)/;

/** Numbers lines by their text without its indentation and line end. */
export class Tokens {
  readonly #numbers = new Map<string, number>();
  readonly #texts = [''];
  readonly #weights = [0];

  numberOf(line: string): number {
    const text = line.trim();
    let token = this.#numbers.get(text);
    if (token === undefined) {
      this.#numbers.set(text, (token = this.#texts.length));
      this.#texts.push(text);
      this.#weights.push(0);
    }
    return token;
  }

  textOf(token: number): string {
    return this.#texts[token]!;
  }

  /** How much it says that two lines have this text: a brace next to nothing, a statement much. */
  weightOf(token: number): number {
    return (this.#weights[token] ||= weigh(this.#texts[token]!));
  }
}

export function weigh(text: string): number {
  let weight = 1;
  for (let at = 0; at < text.length && weight < HEAVIEST_LINE; at++) {
    const code = text.charCodeAt(at);
    const letter = code | 0x20;
    if ((letter >= 0x61 && letter <= 0x7a) || (code >= 0x30 && code <= 0x39) || code > 0x7f) weight++;
  }
  return weight;
}

/** The old or the new lines of several files, end to end, with a border around each file. */
export class Side {
  readonly lines: string[] = [];
  readonly tokens: number[] = [];
  /** Each line's place on the other side. */
  readonly partners: number[] = [];
  /** Each line's number in its file. */
  readonly numbers: number[] = [];
  /** The place of the border before each file. */
  readonly starts: number[] = [];

  addLines(file: Lines, from: number, to: number, tokens: Tokens): void {
    for (let number = from; number < to; number++) {
      const line = file.at(number);
      this.#push(line, tokens.numberOf(line), number);
    }
  }

  /** Adds a border that stands for the lines from `number` up to the next that is added, and returns its place. */
  addBorder(number: number): number {
    return this.#push('', BORDER, number);
  }

  /** The place of a line, or of the border that stands for it. */
  placeOf(file: number, number: number): number {
    let [low, high] = [this.starts[file]!, this.starts[file + 1] ?? this.numbers.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.numbers[middle]! <= number) low = middle;
      else high = middle;
    }
    return low;
  }

  isBlank(at: number): boolean {
    return this.lines[at]!.trim() === '';
  }

  /** The nearest line, from a place on, that has a partner. */
  matchedFrom(start: number, step: 1 | -1 = -1): number {
    let at = start;
    while (this.partners[at]! < 0) at += step;
    return at;
  }

  freeBetween(first: number, last: number): number[] {
    const free: number[] = [];
    for (let at = first; at <= last; at++) if (this.partners[at] === FREE) free.push(at);
    return free;
  }

  /** The free lines that follow one another from a place on, downward or upward. */
  freeFrom(start: number, step: 1 | -1): number[] {
    const free: number[] = [];
    for (let at = start; this.partners[at] === FREE; at += step) free.push(at);
    return free;
  }

  /** How unlike the start of a block a line is. People add, remove and move code in whole blocks. */
  costOfCut(at: number): number {
    if (this.tokens[at] === BORDER || this.tokens[at - 1] === BORDER) return 0;
    const line = this.lines[this.isBlank(at) ? at + 1 : at]!;
    const text = line.trimStart();
    const indent = text === '' ? 0 : line.length - text.length;
    return indent * 2 + (CLOSER.test(text) ? 20 : 0) + (this.isBlank(at - 1) ? 0 : this.isBlank(at) ? 1 : 3);
  }

  #push(line: string, token: number, number: number): number {
    this.numbers.push(number);
    this.lines.push(line);
    this.tokens.push(token);
    return this.partners.push(FREE) - 1;
  }
}
