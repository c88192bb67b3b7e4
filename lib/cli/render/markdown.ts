import { safeText } from '../../model/safe-text.ts';
import type { Screen } from '../screen.ts';
import type { Style } from '../style.ts';
import { widthOf, wrap } from './width.ts';

const WIDEST = 100;
const LIST_ITEM = /^\s*(?:(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?|> )?/;

function inline(line: string, style: Style): string {
  return line.replace(/`[^`]+`|\*\*[^*]+\*\*/g, (span) =>
    span.startsWith('`') ? style.cyan(span) : style.bold(span),
  );
}

function proseLines(line: string, width: number, style: Style): string[] {
  const [marker] = LIST_ITEM.exec(line)!;
  const hang = widthOf(marker);
  const paintedMarker = /\[[xX]\]/.test(marker) ? style.green(marker) : style.dim(marker);
  return wrap(line.slice(marker.length), Math.max(width - hang, 20)).map(
    (piece, at) => (at === 0 ? paintedMarker : ' '.repeat(hang)) + inline(piece, style),
  );
}

/** Wraps and tints Markdown. It keeps every mark, so what is copied from the screen is still the source. */
export function markdownLines(text: string, screen: Screen, indent: string): string[] {
  const { style } = screen;
  const width = Math.min(screen.columns, WIDEST) - indent.length;
  let isCode = false;
  const lines = safeText(text)
    .trimEnd()
    .replaceAll('\t', '    ')
    .split('\n')
    .flatMap((line) => {
      if (/^\s*(```|~~~)/.test(line)) {
        isCode = !isCode;
        return [style.dim(line)];
      }
      if (isCode) return [style.cyan(line)];
      if (/^(<{7} |={7}$|>{7} )/.test(line)) return [style.red(line)];
      if (/^#{1,6} /.test(line)) return [style.bold(line)];
      return line.startsWith('|') ? [line] : proseLines(line, width, style);
    });
  return lines.map((line) => (line === '' ? line : indent + line));
}
