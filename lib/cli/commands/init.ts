import { initialize, type Initialized } from '../../sync/init.ts';
import { defineCommand } from '../command.ts';
import { counted } from '../render/words.ts';
import { safeText } from '../safe-text.ts';

function describe({ outcome, path, standalone, remote, tasks }: Initialized): string {
  const headline = {
    created: `Set up Nexus in ${path}`,
    adopted: `Set up Nexus in ${path}, with ${counted(tasks, 'task')} from ${remote}`,
    existing: `Nexus is set up in ${path}, with ${counted(tasks, 'task')}`,
  }[outcome];
  if (standalone)
    return `${headline}\nThe tasks live in its .nexus folder. Only those who can read it see them.`;
  const audience =
    remote === null
      ? 'It has no remote, so they stay on this machine.'
      : `Once that ref is pushed to ${remote}, everyone who can read ${remote} sees them.`;
  return `${headline}\nThe tasks live in refs/nexus/tasks, off the working tree.\n${audience}`;
}

export const init = defineCommand({
  summary: 'Set Nexus up here, or adopt the remote’s tasks',
  usage: ['[--name NAME] [--remote REMOTE]', '--standalone'],
  description: 'It is safe to repeat, and changes no file of the working tree.',
  arity: [0, 0],
  options: {
    standalone: { type: 'flag', describe: 'Keep the tasks in .nexus/, in a folder outside git' },
    remote: { type: 'text', value: 'REMOTE', describe: 'The remote that has the tasks (default: origin)' },
    name: { type: 'text', value: 'NAME', describe: 'The project’s name (default: the folder’s)' },
  },
  examples: [
    ['nexus init', 'In a repository, new or cloned'],
    ['nexus init --standalone --name Home', 'In any other folder'],
  ],
  async run({ context, options: { standalone, remote, name } }) {
    const result = await initialize(context, { standalone, remote, name });
    const next =
      result.tasks === 0
        ? 'Next: `nexus create "TITLE"`, or `nexus import` to bring in a backlog.'
        : 'Next: `nexus ready`.';
    return {
      json: result,
      text: () => safeText(describe(result)),
      hints: [...result.warnings.map((warning) => `warning: ${warning}`), next],
    };
  },
});
