import { isTime } from '../model/event.ts';

const MOST_NAMED = 20;

/** What a commit in the ref says about itself. It never holds users' text, so a purge need not rewrite it. */
export interface TransactionInfo {
  id: string;
  operation: string;
  /** To the millisecond, which git's own dates are not. */
  time: string;
  /** The first of the subjects that it changed. */
  subjects: string[];
  count: number;
  undoes?: string | undefined;
}

export function formatMessage({ id, operation, time, subjects, count, undoes }: TransactionInfo): string {
  const trailers = [
    `Transaction: ${id}`,
    `Time: ${time}`,
    `Subjects: ${subjects.slice(0, MOST_NAMED).join(' ')}`,
    `Count: ${count}`,
  ];
  if (undoes) trailers.push(`Undoes: ${undoes}`);
  return `${operation} ${count === 1 ? subjects[0] : `${count} tasks`}\n\n${trailers.join('\n')}\n`;
}

/** Undefined for a commit that is no transaction, such as a merge. */
export function parseMessage(message: string): TransactionInfo | undefined {
  const trailer = (name: string): string | undefined => new RegExp(`^${name}: (.*)$`, 'm').exec(message)?.[1];
  const id = trailer('Transaction');
  const time = trailer('Time');
  if (id === undefined || !isTime(time)) return undefined;
  return {
    id,
    time,
    operation: /^(.*?) (?:\d+ tasks|\S+)\n/.exec(message)?.[1] ?? '',
    subjects: trailer('Subjects')?.match(/\w+/g) ?? [],
    count: Number(trailer('Count')) || 0,
    undoes: trailer('Undoes'),
  };
}
