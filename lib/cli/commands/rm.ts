import { removeTasks } from '../../tasks/remove.ts';
import { defineCommand } from '../command.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

export const rm = defineCommand({
  summary: 'Delete tasks',
  usage: ['ID...'],
  description: 'A deleted task blocks nothing. It stays in the history, so `nexus undo` brings it back.',
  arity: [1, Infinity],
  completes: ['id'],
  options: {},
  examples: [['nexus rm write-the-notes', 'Delete one']],
  async run({ context, args, screen }) {
    const output = writtenOutput(
      'Deleted',
      oneOrMany(await removeTasks(context, { id: args }), args),
      screen,
    );
    return { ...output, hints: screen.isTerminal ? ['`nexus undo` takes this back.'] : [] };
  },
});
