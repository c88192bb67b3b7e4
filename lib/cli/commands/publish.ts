import { publishTasks } from '../../sync/publish.ts';
import { defineCommand } from '../command.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

export const publish = defineCommand({
  summary: 'Share private tasks',
  usage: ['ID...'],
  description:
    'It shares their present state and notes, but not their history or former ids. It cannot be undone.',
  arity: [1, Infinity],
  completes: ['id'],
  options: {},
  examples: [['nexus publish try-a-new-parser', 'The next push sends it']],
  run: async ({ context, args, screen }) =>
    writtenOutput('Published', oneOrMany(await publishTasks(context, { id: args }), args), screen),
});
