import { setTags } from '../../tasks/set-tags.ts';
import { defineCommand } from '../command.ts';
import { idsOrCurrent, WHERE_OPTION } from '../input.ts';
import { oneOrMany, writtenOutput } from '../render/written.ts';

export const tags = defineCommand({
  summary: 'Add tags to a task, or remove them',
  usage: ['[ID] [--add A,B] [--remove C]', '--where QUERY [--add A,B] [--remove C]'],
  arity: [0, 1],
  completes: ['id'],
  options: {
    add: { type: 'list', value: 'A,B', describe: 'The tags to add' },
    remove: { type: 'list', value: 'A,B', describe: 'The tags to remove' },
    ...WHERE_OPTION,
  },
  examples: [
    ['nexus tags fix-the-login-loop --add auth,safari --remove bug', 'On one task'],
    ['nexus tags --where tags=q3 --add q4 --remove q3', 'Rename a tag on the open tasks'],
  ],
  async run({ context, args, options: { add, remove, where }, screen }) {
    const id = idsOrCurrent(args, where);
    return writtenOutput('Tagged', oneOrMany(await setTags(context, { id, where, add, remove }), id), screen);
  },
});
