import { renameTask } from '../../tasks/rename.ts';
import { defineCommand } from '../command.ts';
import { writtenOutput } from '../render/written.ts';

export const rename = defineCommand({
  summary: 'Give a task a new title and id',
  usage: ['ID TITLE [--id NEW]'],
  description: 'The former id keeps working.',
  arity: [2, Infinity],
  completes: ['id', []],
  options: { id: { type: 'text', value: 'NEW', describe: 'The new id (default: made from the title)' } },
  examples: [['nexus rename ship-2-0 "Ship 2.1"', 'Its id becomes ship-2-1']],
  run: async ({ context, args: [id, ...words], options, screen }) =>
    writtenOutput(
      'Renamed',
      await renameTask(context, { id: id!, title: words.join(' '), newId: options.id }),
      screen,
    ),
});
