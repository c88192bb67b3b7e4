import { setDeps } from '../../tasks/set-deps.ts';
import { CURRENT_TASK } from '../../store/current-task.ts';
import { defineCommand } from '../command.ts';
import { usageError } from '../parse.ts';
import { writtenOutput } from '../render/written.ts';

export const deps = defineCommand({
  summary: 'Change what a task depends on',
  usage: ['[ID] [--add A,B] [--remove C]', '[ID] --deps A,B', '[ID] --clear'],
  description: 'A task is blocked until all that it depends on is done. A cycle is refused.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    add: { type: 'list', value: 'A,B', describe: 'Depend on these too', completes: 'id' },
    remove: { type: 'list', value: 'A,B', describe: 'No longer depend on these', completes: 'id' },
    deps: { type: 'list', value: 'A,B', describe: 'Depend on just these', completes: 'id' },
    clear: { type: 'flag', describe: 'Depend on nothing' },
  },
  examples: [['nexus deps ship-2-0 --add fix-the-login-loop', 'Shipping waits for the fix']],
  async run({ context, args: [id = CURRENT_TASK], options: { add, remove, deps: exactly, clear }, screen }) {
    if (clear && exactly) throw usageError('deps', 'give --deps or --clear, not both');
    const task = await setDeps(context, { id, add, remove, deps: clear ? [] : exactly });
    return writtenOutput(`Depends on ${task.deps.join(', ') || 'nothing'}`, task, screen);
  },
});
