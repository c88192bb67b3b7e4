import { readyTasksAs } from '../../tasks/ready.ts';
import { defineCommand } from '../command.ts';
import { LIST_OPTIONS, listOutput } from '../listing.ts';

export const ready = defineCommand({
  summary: 'List what can start now, most urgent first',
  usage: ['[QUERY] [OPTIONS]'],
  description: 'A task is ready when it is todo, not blocked, not deferred, and has no open children.',
  arity: [0, Infinity],
  options: {
    ...LIST_OPTIONS,
    wait: { type: 'flag', describe: 'Wait until some task is ready' },
    timeout: {
      type: 'text',
      value: 'TIME',
      describe: 'Stop waiting after 30s, 10m or the like, with exit code 3',
    },
  },
  examples: [
    ['nexus ready', 'What to do next'],
    ['nexus ready tags=docs --limit 1 --simple --wait', 'Hand a script the next id'],
  ],
  run(call) {
    const { limit, repo, worktree, wait, timeout } = call.options;
    const input = { query: call.args.join(' '), limit, repo, worktree, wait, timeout };
    const empty = 'Nothing is ready. `nexus list is=blocked` shows what waits.';
    return listOutput(call, { grouped: false, empty }, (present) =>
      readyTasksAs(present)(call.context, input),
    );
  },
});
