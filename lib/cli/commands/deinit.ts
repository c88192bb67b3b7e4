import { deinitialize } from '../../sync/deinit.ts';
import { defineCommand } from '../command.ts';

export const deinit = defineCommand({
  summary: 'Remove the hooks and this clone’s settings, and keep the tasks',
  usage: [''],
  arity: [0, 0],
  options: {},
  examples: [['nexus deinit', 'Undo what `nexus init` set up']],
  async run({ context }) {
    const result = await deinitialize(context, {});
    return {
      json: result,
      text: () => `Removed the hooks and settings of Nexus. The tasks are still in ${result.kept}`,
      hints: ['`nexus init` sets it up again.'],
    };
  },
});
