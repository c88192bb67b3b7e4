import { PRIORITIES } from '../../model/vocabulary.ts';
import { setPriority } from '../../tasks/set-priority.ts';
import { defineCommand } from '../command.ts';
import { idsOrCurrent, WHERE_OPTION } from '../input.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

export const priority = defineCommand({
  summary: 'Set a task’s priority',
  usage: ['[ID] PRIORITY', '--where QUERY PRIORITY'],
  description: `The priorities are ${PRIORITIES.join(', ')}.`,
  arity: [1, 2],
  completes: ['id', PRIORITIES],
  options: WHERE_OPTION,
  examples: [
    ['nexus priority fix-the-login-loop urgent', 'Set one'],
    ['nexus priority --where is=overdue high', 'Set many'],
  ],
  async run({ context, args, options: { where }, screen }) {
    const id = idsOrCurrent(args.slice(0, -1), where);
    const tasks = await setPriority.invoke(context, { id, where, priority: args.at(-1)?.toLowerCase() });
    return writtenOutput(`Set to ${args.at(-1)} priority`, oneOrMany(tasks, id), screen);
  },
});
