/** How work has flowed, from each task's changes of status. Days are the viewer's. */
import { DAY, dateNumber, endOf, localDate } from './dates.ts';
import type { Task } from './task.ts';
import { isUnderWay, STATUSES, type Status } from './vocabulary.ts';

/** Past this many days, throughput is counted by the week. */
const MOST_DAILY_BARS = 31;
const MOST_LISTED = 2000;

export interface Insights {
  /** Calendar dates, oldest first. */
  days: string[];
  /** How many tasks had each status at the end of each day. */
  flow: Record<Status, number[]>;
  /** How many tasks that are done now were finished in each span of days, which starts on `from`. */
  throughput: { days: number; spans: { from: string; count: number }[] };
  /** From first being under way to done, for tasks that were finished in the period. `tasks` has the latest. */
  cycle: {
    count: number;
    median: number | null;
    slow: number | null;
    tasks: { uid: string; title: string; finished: string; days: number }[];
  };
  created: number;
  finished: number;
}

export function measureFlow(
  tasks: Iterable<Pick<Task, 'uid' | 'title' | 'created' | 'moves'>>,
  now: number,
  dayCount: number,
): Insights {
  const days = Array.from({ length: dayCount }, (_, at) => localDate(now, at + 1 - dayCount));
  const ends = [localDate(now, -dayCount), ...days].map((day) =>
    new Date(endOf(dateNumber(day))).toISOString(),
  );
  /** -1 is before the period. A time ahead of the clock counts as today. */
  const dayOf = (time: string): number => {
    let [low, high] = [0, dayCount];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (time <= ends[middle]!) high = middle;
      else low = middle + 1;
    }
    return low - 1;
  };
  const zeros = (): number[] => days.map(() => 0);
  const flow: Insights['flow'] = {
    todo: zeros(),
    'in-progress': zeros(),
    'in-review': zeros(),
    done: zeros(),
    canceled: zeros(),
  };
  const [finishedOn, cycles]: [number[], Insights['cycle']['tasks']] = [zeros(), []];
  let created = 0;

  for (const { uid, title, created: start, moves = [] } of tasks) {
    let [status, day]: [Status, number] = ['todo', dayOf(start)];
    if (day >= 0) created++;
    flow.todo[Math.max(0, day)]!++;
    for (const [time, next] of moves) {
      day = Math.max(day, dayOf(time));
      flow[status][Math.max(0, day)]!--;
      flow[(status = next)][Math.max(0, day)]!++;
    }
    if (status !== 'done' || day < 0) continue;
    finishedOn[day]!++;
    const [began, finished] = [moves.find(([, one]) => isUnderWay(one))?.[0], moves.at(-1)![0]];
    if (began) cycles.push({ uid, title, finished, days: (Date.parse(finished) - Date.parse(began)) / DAY });
  }
  for (const status of STATUSES)
    for (let day = 1; day < dayCount; day++) flow[status][day]! += flow[status][day - 1]!;

  const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);
  const span = dayCount > MOST_DAILY_BARS ? 7 : 1;
  // Whole spans only, the last of which ends today.
  const starts = Array.from(
    { length: Math.floor(dayCount / span) },
    (_, at) => (dayCount % span) + at * span,
  );
  const durations = cycles.map((cycle) => cycle.days).toSorted((a, b) => a - b);
  const percentile = (share: number): number | null =>
    durations[Math.ceil(durations.length * share) - 1] ?? null;
  return {
    days,
    flow,
    throughput: {
      days: span,
      spans: starts.map((at) => ({ from: days[at]!, count: sum(finishedOn.slice(at, at + span)) })),
    },
    cycle: {
      count: cycles.length,
      median: percentile(0.5),
      slow: percentile(0.85),
      tasks: cycles.toSorted((a, b) => Date.parse(a.finished) - Date.parse(b.finished)).slice(-MOST_LISTED),
    },
    created,
    finished: sum(finishedOn),
  };
}
