/** The commands that move tasks between clones. */
import { pullTasks, pushTasks, syncTasks, type SyncReport, type Traffic } from '../../sync/sync.ts';
import { safeLine } from '../../model/safe-text.ts';
import { defineCommand, type Output } from '../command.ts';
import { effectLine, effectRow } from '../render/effects.ts';
import { counted } from '../../model/words.ts';
import type { Screen } from '../screen.ts';

const MOST_NAMED = 5;

function trafficLines(
  verb: string,
  { remote, created, updated, settings, ids }: Traffic,
  { style }: Screen,
): string[] {
  const parts = [
    created > 0 && counted(created, 'new task'),
    updated > 0 && `changes to ${counted(updated, 'task')}`,
    settings && 'settings',
  ].filter(Boolean);
  if (parts.length === 0) return [];
  const rest = created + updated - MOST_NAMED;
  return [
    `${style.bold(verb)} ${safeLine(remote)}: ${parts.join(', ')}`,
    ...ids.slice(0, MOST_NAMED).map((id) => `  ${style.cyan(id)}`),
    ...(rest > 0 ? [style.dim(`  and ${rest} more`)] : []),
  ];
}

function reportOutput(report: SyncReport, screen: Screen): Output {
  const { received, sent, commits, lostClaims } = report;
  const row = (name: string, traffic: Traffic): string[] => [
    name,
    traffic.remote,
    String(traffic.created),
    String(traffic.updated),
  ];
  const text = (): string => {
    const lines = [
      ...trafficLines('Received from', received, screen),
      ...commits.map((effect) => effectLine(effect, screen)),
      ...(sent ? trafficLines('Sent to', sent, screen) : []),
    ];
    return lines.join('\n') || `Up to date with ${safeLine((sent ?? received).remote)}`;
  };
  return {
    json: report,
    text,
    rows: () => [
      row('received', received),
      ...commits.map(effectRow),
      ...(sent ? [row('sent', sent)] : []),
      ...lostClaims.map(({ id, by }) => ['lost', id, by]),
    ],
  };
}

export const sync = defineCommand({
  summary: 'Exchange tasks with the remote',
  usage: [''],
  description:
    'It pulls, catches up with commits that no hook saw, and pushes. With the hooks, plain `git pull` and `git push` do this too.',
  arity: [0, 0],
  options: {},
  examples: [['nexus sync', 'When you have no code to push']],
  run: async ({ context, screen }) => reportOutput(await syncTasks(context, {}), screen),
});

export const pull = defineCommand({
  summary: 'Merge the tasks of a remote',
  usage: ['[REMOTE]'],
  description: 'REMOTE may be a URL or a path too. Merging never stops on a conflict.',
  arity: [0, 1],
  options: {},
  examples: [
    ['nexus pull', 'From the configured remote'],
    ['nexus pull https://example.com/sam/recipes.git', 'From a contributor’s fork'],
  ],
  run: async ({ context, args: [remote], screen }) =>
    reportOutput(await pullTasks(context, { remote }), screen),
});

export const push = defineCommand({
  summary: 'Send the shared tasks to a remote',
  usage: ['[REMOTE] [--use-branch]'],
  description: 'It first merges what is there, and never forces.',
  arity: [0, 1],
  options: {
    'use-branch': {
      type: 'flag',
      describe: 'Keep the tasks on the branch nexus-tasks from now on; other clones follow',
    },
  },
  examples: [
    ['nexus push', 'To the configured remote'],
    ['nexus push --use-branch', 'For a host that refuses custom refs'],
  ],
  run: async ({ context, args: [remote], options, screen }) =>
    reportOutput(await pushTasks(context, { remote, useBranch: options['use-branch'] }), screen),
});
