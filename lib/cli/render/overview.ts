import type { TaskSummary } from '../../model/task.ts';
import { STATUSES } from '../../model/vocabulary.ts';
import type { Overview, Sample } from '../../sync/overview.ts';
import type { Output } from '../command.ts';
import { safeLine } from '../../model/safe-text.ts';
import type { Screen } from '../screen.ts';
import { effectLine, effectRow } from './effects.ts';
import { reviewLines, reviewRow } from './standing.ts';
import { taskLines, taskRow } from './tasks.ts';
import { counted } from '../../model/words.ts';

const MOST_WAITING = 10;

interface Section extends Sample {
  key: string;
  heading: string;
  /** The command that shows them all. */
  more: string;
}

function sectionsOf(overview: Overview): Section[] {
  const sections: Section[] = [
    { key: 'here', heading: 'On this branch', more: '', tasks: overview.tasks, count: overview.tasks.length },
    {
      key: 'conflicted',
      heading: 'Bodies with a conflict',
      more: 'nexus list is=conflicted',
      ...overview.conflicted,
    },
    { key: 'overdue', heading: 'Overdue', more: 'nexus list is=overdue', ...overview.overdue },
    {
      key: 'lost',
      heading: 'Your claim lost to another’s',
      more: 'nexus list status=in-progress',
      ...overview.lostClaims,
    },
    {
      key: 'active',
      heading: overview.tasks.length > 0 ? 'Under way elsewhere' : 'Under way',
      more: 'nexus list status=in-progress',
      ...overview.active,
    },
    { key: 'review', heading: 'In review', more: 'nexus list status=in-review', ...overview.reviews },
    { key: 'ready', heading: 'Ready to start', more: 'nexus ready', ...overview.ready },
  ];
  return sections.filter(({ count }) => count > 0);
}

function overviewText(overview: Overview, screen: Screen): string {
  const { style } = screen;
  const { project, branch, counts } = overview;
  const place = [
    style.bold(safeLine(project)),
    ...(branch === null ? [] : [`on branch ${style.green(safeLine(branch))}`]),
  ];
  const totals = STATUSES.filter((status) => counts[status] > 0).map(
    (status) => `${counts[status]} ${status}`,
  );
  if (counts.blocked > 0) totals.push(`${counts.blocked} blocked`);

  const sections = sectionsOf(overview);
  // One table for all sections, so that their columns line up.
  const lines = taskLines(
    sections.flatMap(({ tasks }): TaskSummary[] => tasks),
    screen,
    { indent: '  ' },
  );
  const blocks = sections.map(({ heading, more, tasks, count }) => {
    const rest = count > tasks.length ? [style.dim(`  and ${count - tasks.length} more: ${more}`)] : [];
    return [style.bold(heading), ...lines.splice(0, tasks.length), ...rest].join('\n');
  });
  const summary =
    totals.length > 0 ? totals.join(' · ') : 'No tasks yet. Add one with `nexus create "TITLE"`.';
  const { unsynced, remote, commits } = overview;
  const head = [place.join(' '), style.dim(summary), ...commits.map((effect) => effectLine(effect, screen))];
  if (unsynced > 0)
    head.push(
      style.yellow(`${counted(unsynced, 'change')} not sent to ${safeLine(remote ?? '')} yet: nexus sync`),
    );
  const { waiting } = overview;
  const rest =
    waiting.length > MOST_WAITING
      ? [style.dim(`  and ${waiting.length - MOST_WAITING} more: nexus review list --mine`)]
      : [];
  if (waiting.length > 0)
    blocks.unshift(
      [
        style.bold('Waiting for you'),
        ...reviewLines(waiting.slice(0, MOST_WAITING), screen, '  '),
        ...rest,
      ].join('\n'),
    );
  return [head.join('\n'), ...blocks].join('\n\n');
}

export function overviewOutput(overview: Overview, screen: Screen): Output {
  return {
    json: overview,
    text: () => overviewText(overview, screen),
    rows: () => [
      ['branch', overview.branch ?? ''],
      ['unsynced', String(overview.unsynced)],
      ...overview.commits.map(effectRow),
      ...Object.entries(overview.counts).map(([name, count]) => ['count', name, String(count)]),
      ...overview.waiting.map((review) => ['waiting', ...reviewRow(review)]),
      ...sectionsOf(overview).flatMap(({ key, tasks }) => tasks.map((task) => [key, ...taskRow(task)])),
    ],
  };
}
