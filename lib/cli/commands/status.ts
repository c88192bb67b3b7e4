import { STATUSES } from '../../model/vocabulary.ts';
import { defineCommand } from '../command.ts';
import { idsOrCurrent, WHERE_OPTION } from '../input.ts';
import { usageError } from '../parse.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

export const status = defineCommand({
  summary: 'Show where the work stands, or set a task’s status',
  usage: ['', '[ID] STATUS', '--where QUERY STATUS'],
  description: `The statuses are ${STATUSES.join(', ')}. The first three are open.`,
  arity: [0, 2],
  completes: ['id', STATUSES],
  options: WHERE_OPTION,
  examples: [
    ['nexus status', 'This branch’s tasks, and what is ready'],
    ['nexus status fix-the-login-loop in-review', 'Set one'],
    ["nexus status --where 'tags=stale updated<-26w' canceled", 'Set many'],
  ],
  async run({ context, args, options: { where }, screen }) {
    if (args.length === 0 && where === undefined) {
      const [{ overview }, { overviewOutput }] = await Promise.all([
        import('../../sync/overview.ts'),
        import('../render/overview.ts'),
      ]);
      return overviewOutput(await overview(context, {}), screen);
    }
    if (args.length === 0) throw usageError('status', 'give the new status');
    const { setStatus } = await import('../../tasks/set-status.ts');
    const id = idsOrCurrent(args.slice(0, -1), where);
    const tasks = await setStatus.invoke(context, { id, where, status: args.at(-1)?.toLowerCase() });
    return writtenOutput(`Set to ${args.at(-1)}`, oneOrMany(tasks, id), screen);
  },
});
