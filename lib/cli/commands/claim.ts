/** The commands that take, keep and give up a claim. */
import { CURRENT_TASK } from '../../store/current-task.ts';
import { claimTask } from '../../sync/claims/claim.ts';
import { heartbeat as renewClaim, releaseTask } from '../../sync/claims/hold.ts';
import type { TaskSummary } from '../../model/task.ts';
import { defineCommand } from '../command.ts';
import { usageError } from '../parse.ts';
import { localDateText } from '../../model/words.ts';
import { writtenOutput } from '../render/written.ts';

const claimedUntil = ({ claim: held }: TaskSummary): string => `Claimed until ${localDateText(held!.until)}`;

export const claim = defineCommand({
  summary: 'Take a task for a time, so that nobody else does',
  usage: ['ID [OPTIONS]', '--next [QUERY] [OPTIONS]'],
  description:
    'It starts the task and assigns it to you. When the lease runs out, the task is ready again. It exits with 3 if there is nothing to take.',
  arity: [0, Infinity],
  completes: ['id', []],
  options: {
    next: { type: 'flag', describe: 'Take the first ready task' },
    lease: { type: 'text', value: 'TIME', describe: 'For how long, such as 30m or 2h (default: 60m)' },
    remote: { type: 'flag', describe: 'Succeed only once the remote has accepted it' },
  },
  examples: [
    ['nexus claim fix-the-login-loop --lease 2h', 'One task'],
    [
      'nexus claim --next tags=bug --remote --author agent-3 --json',
      'For an agent, with others on other machines',
    ],
  ],
  async run({ context, args, options: { next, lease, remote }, screen }) {
    if (!next && args.length > 1) throw usageError('claim', 'claim takes one id');
    const task = await claimTask(
      context,
      next ? { next, query: args.join(' '), lease, remote } : { id: args[0], lease, remote },
    );
    return writtenOutput(claimedUntil(task), task, screen);
  },
});

export const heartbeat = defineCommand({
  summary: 'Renew your claim',
  usage: ['[ID] [--lease TIME]'],
  description: 'It exits with 3 if the claim is no longer yours.',
  arity: [0, 1],
  completes: ['id'],
  options: { lease: { type: 'text', value: 'TIME', describe: 'From now (default: as long as before)' } },
  examples: [['nexus heartbeat', 'For this worktree’s task']],
  async run({ context, args: [id = CURRENT_TASK], options: { lease }, screen }) {
    const task = await renewClaim(context, { id, lease });
    return writtenOutput(claimedUntil(task), task, screen);
  },
});

export const release = defineCommand({
  summary: 'Give up a claim, and put the task back to todo',
  usage: ['[ID] [--force]'],
  arity: [0, 1],
  completes: ['id'],
  options: { force: { type: 'flag', describe: 'Even if the claim is someone else’s' } },
  examples: [['nexus release fix-the-login-loop', 'Let someone else have it']],
  run: async ({ context, args: [id = CURRENT_TASK], options: { force }, screen }) =>
    writtenOutput('Released', await releaseTask(context, { id, force }), screen),
});
