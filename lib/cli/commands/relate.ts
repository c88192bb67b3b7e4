import { LINK_TYPES } from '../../model/vocabulary.ts';
import { relateTasks } from '../../tasks/relate.ts';
import { defineCommand } from '../command.ts';
import { writtenOutput } from '../render/written.ts';

export const relate = defineCommand({
  summary: 'Link two tasks without blocking either',
  usage: ['ID TYPE OTHER [--remove]'],
  description: `The types are ${LINK_TYPES.join(', ')}.`,
  arity: [3, 3],
  completes: ['id', LINK_TYPES, 'id'],
  options: { remove: { type: 'flag', describe: 'Remove the link' } },
  examples: [
    ['nexus relate write-the-notes discovered-from fix-the-login-loop', 'Say where a task came from'],
  ],
  run: async ({ context, args: [id, type, other], options: { remove }, screen }) =>
    writtenOutput(
      remove ? 'Unlinked' : 'Linked',
      await relateTasks(context, { id: id!, type: type!, other: other!, remove }),
      screen,
    ),
});
