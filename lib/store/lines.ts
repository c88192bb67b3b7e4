import { unique } from '../model/collections.ts';

/** A file's lines as latin1 strings, which compare and survive byte for byte whatever they hold. */
export function linesOf(content: Buffer | undefined): string[] {
  return content ? content.toString('latin1').split('\n').filter(Boolean) : [];
}

/** The one spelling of a set of lines: each once, in byte order. An event starts with its time, so that is by time. */
export function joinLines(lines: readonly string[]): Buffer {
  return Buffer.from(lines.length === 0 ? '' : `${unique(lines).toSorted().join('\n')}\n`, 'latin1');
}

export function unionOfLines(...contents: (Buffer | undefined)[]): Buffer {
  return joinLines(contents.flatMap(linesOf));
}
