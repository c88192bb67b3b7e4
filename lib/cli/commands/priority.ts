import { PRIORITIES } from '../../model/vocabulary.ts';
import { setPriority } from '../../tasks/set-priority.ts';
import { defineCommand } from '../command.ts';
import { WHERE_OPTION } from '../input.ts';
import { usageError } from '../parse.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

export const priority = defineCommand({
  summary: 'Set a task’s priority',
  usage: ['ID PRIORITY', '--where QUERY PRIORITY'],
  description: `The priorities are ${PRIORITIES.join(', ')}.`,
  arity: [1, 2],
  completes: ['id', PRIORITIES],
  options: WHERE_OPTION,
  examples: [
    ['nexus priority fix-the-login-loop urgent', 'Set one'],
    ['nexus priority --where is=overdue high', 'Set many'],
  ],
  async run({ context, args, options: { where }, screen }) {
    const id = args.slice(0, -1);
    if (id.length === 0 && where === undefined)
      throw usageError('priority', 'give the task and its new priority');
    const tasks = await setPriority.invoke(context, { id, where, priority: args.at(-1)?.toLowerCase() });
    return writtenOutput(`Set to ${args.at(-1)} priority`, oneOrMany(tasks, id), screen);
  },
});
