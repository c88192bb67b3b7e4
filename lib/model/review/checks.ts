import { displacedPath, foldAttachments } from '../attachments.ts';
import { compareText, groupBy, isOneOf } from '../collections.ts';
import { isTime } from '../event.ts';
import { asCount, asText, isObject } from '../json.ts';
import { splitName, type Registers } from '../registers.ts';
import { distinctNumbers, stampedIn } from './records.ts';

export const CHECK_STATUSES = ['pending', 'passed', 'failed', 'skipped'] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

export interface Check {
  /** Such as `c-1`. No other check of the task ever gets it. */
  id: string;
  /** Permanent, even where two clones gave out one id. */
  key: string;
  text: string;
  /** Where it comes from, such as a ticket's criteria. */
  source: string | null;
  finding: string | null;
  status: CheckStatus;
  note: string | null;
  markedBy: string | null;
  markedAt: string | null;
  /** Paths of the task's attachments. */
  evidence: string[];
}

/** Every check that a task has had, oldest first, with its number. */
export function numberedChecks(registers: Registers): { key: string; number: number; order: number }[] {
  const checks = stampedIn(registers, 'check', ({ number }) => ({ number: asCount(number) ?? 1 }));
  const numbers = distinctNumbers(checks.map(({ number }) => number));
  return checks.map(({ id, order }, at) => ({ key: id, number: numbers[at]!, order }));
}

/** Each check's links to attachments that are there. A link holds the content's id, and so follows a file that was displaced. */
export function evidenceLinks(registers: Registers): { name: string; key: string; path: string }[] {
  const paths = new Set(foldAttachments(registers).map(({ path }) => path));
  return registers.members('evidence').flatMap((member) => {
    const [name, [key, linked]] = [`evidence/${member}`, splitName(member)];
    const path = [displacedPath(linked, asText(registers.get(name)) ?? ''), linked].find((one) =>
      paths.has(one),
    );
    return path === undefined ? [] : [{ name, key, path }];
  });
}

export function foldChecks(registers: Registers): Check[] {
  const evidence = groupBy(evidenceLinks(registers), ({ key }) => key);
  return numberedChecks(registers).flatMap(({ key, number }): Check[] => {
    const [value, given] = [registers.get(`check/${key}`), registers.get(`check-result/${key}`)];
    if (!isObject(value) || value.removed === true) return [];
    const result = isObject(given) ? given : {};
    return [
      {
        id: `c-${number}`,
        key,
        text: asText(value.text) ?? '',
        source: asText(value.source),
        finding: asText(value.finding),
        status: isOneOf(CHECK_STATUSES, result.status) ? result.status : 'pending',
        note: asText(result.note),
        markedBy: asText(result.author),
        markedAt: isTime(result.time) ? result.time : null,
        evidence: (evidence.get(key) ?? []).map(({ path }) => path).toSorted(compareText),
      },
    ];
  });
}
