/** The commands that each move tasks to one status. */
import { cancelTasks, finishTasks, reopenTasks, startTasks } from '../../tasks/set-status.ts';
import { defineCommand, type Command } from '../command.ts';
import { idsOrCurrent } from '../input.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

function moveCommand(
  operation: typeof finishTasks,
  verb: string,
  help: Pick<Command, 'summary' | 'description' | 'examples' | 'completes'>,
): Command {
  return defineCommand({
    usage: ['[ID...] [-m TEXT]'],
    arity: [0, Infinity],
    completes: ['id'],
    options: { content: { type: 'repeated', short: 'm', value: 'TEXT', describe: 'Add a note too' } },
    ...help,
    async run({ context, args, options, screen }) {
      const ids = idsOrCurrent(args);
      const tasks = await operation(context, { id: ids, note: options.content?.join('\n\n') });
      return writtenOutput(verb, oneOrMany(tasks, ids), screen);
    },
  });
}

export const start = moveCommand(startTasks, 'Started', {
  summary: 'Put a task in progress on this branch',
  examples: [['nexus start fix-the-login-loop', '`nexus status` now shows it as this branch’s']],
});

export const done = moveCommand(finishTasks, 'Done', {
  summary: 'Finish tasks, and see what that unblocks',
  examples: [['nexus done fix-the-login-loop -m "It was a stale cookie."', 'Finish it, with a note']],
});

export const cancel = moveCommand(cancelTasks, 'Canceled', {
  summary: 'Close tasks that will not be done',
  description: 'A canceled task still blocks those that depend on it, so it names them and how to free them.',
  examples: [['nexus cancel write-the-notes -m "The changelog will do."', 'Cancel it, with the reason']],
});

export const reopen = moveCommand(reopenTasks, 'Reopened', {
  summary: 'Put tasks back to todo',
  completes: ['closed-id'],
  examples: [['nexus reopen fix-the-login-loop', 'It is not fixed after all']],
});
