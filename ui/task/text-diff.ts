import { diffLines } from '../../lib/model/diff/edits.ts';
import { hunksOf } from '../../lib/model/diff/hunks.ts';
import { Lines } from '../../lib/model/diff/lines.ts';
import type { smallDiff } from '../text/code.ts';

export function compareTexts(from: string, to: string): Parameters<typeof smallDiff>[0] {
  const [before, after] = [from, to].map((text) => new Lines(text && `${text.trimEnd()}\n`));
  const hunks = hunksOf(
    { before: before!, after: after!, edits: diffLines(before!, after!) },
    { context: 2, kept: [], words: true, decode: (line) => line },
  );
  return hunks.flatMap(({ lines }, at) => [
    ...(at > 0 ? [{ sign: '⋮', text: '' }] : []),
    ...lines.map(({ old, new: now, text, words }) => ({
      sign: old === null ? '+' : now === null ? '-' : ' ',
      text,
      words,
    })),
  ]);
}
