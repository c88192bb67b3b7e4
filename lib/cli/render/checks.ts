import type { Check } from '../../model/review/checks.ts';
import { safeLine } from '../../model/safe-text.ts';
import type { Screen } from '../screen.ts';
import { markdownLines } from './markdown.ts';
import { wrap } from './width.ts';
import { relativeTime } from '../../model/words.ts';

const MARKS = {
  pending: ['○', 'blue'],
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  skipped: ['–', 'dim'],
} as const;

export function checkLines(check: Check, screen: Screen): string[] {
  const { id, text, status, markedBy, markedAt, source, finding, note, evidence } = check;
  const { style, now, columns } = screen;
  const [mark, color] = MARKS[status];
  const indent = ' '.repeat(id.length + 6);
  const facts = [
    markedAt && `${status} by ${markedBy}, ${relativeTime(markedAt, now)}`,
    source && `from ${source}`,
    finding && `for ${finding}`,
  ];
  const about = safeLine(facts.filter(Boolean).join(' · '));
  return [
    ...wrap(safeLine(text), columns - indent.length).map(
      (line, at) => (at === 0 ? `  ${style[color](mark)} ${style.yellow(id)}  ` : indent) + line,
    ),
    ...(about === '' ? [] : [indent + style.dim(about)]),
    ...(note === null ? [] : markdownLines(note, screen, indent)),
    ...evidence.map((path) => indent + style.cyan(safeLine(path))),
  ];
}

export function checkSection(checks: readonly Check[], screen: Screen): string[] {
  if (checks.length === 0) return [];
  const { style } = screen;
  const count = (wanted: Check['status']): number => checks.filter(({ status }) => status === wanted).length;
  const failed = count('failed') > 0 ? style.red(`, ${count('failed')} failed`) : '';
  return [
    `${style.bold('Checks')} ${style.dim(`${count('passed')} of ${checks.length} passed`)}${failed}`,
    ...checks.flatMap((check) => checkLines(check, screen)),
  ];
}

export const checkRow = ({ id, status, text, note, evidence }: Check): string[] => [
  id,
  status,
  text,
  note ?? '',
  evidence.join(','),
];
