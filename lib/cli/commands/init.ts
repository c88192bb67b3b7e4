import { initialize, type Initialized } from '../../sync/init.ts';
import { defineCommand } from '../command.ts';
import { counted } from '../../model/words.ts';
import { safeText } from '../../model/safe-text.ts';

function audienceOf({ standalone, private: isPrivate, remote, hooks }: Initialized): string {
  if (isPrivate)
    return 'New tasks are private: they stay in this clone, and no push sends them.\n`nexus publish ID` shares one.';
  if (standalone) return 'The tasks live in its .nexus folder. Only those who can read it see them.';
  const sender = hooks ? '`git push`' : '`nexus push`';
  if (remote === null)
    return `There is no remote yet. Once there is, ${sender} sends the tasks there,\nand everyone who can read it sees them.`;
  return `${sender} sends the tasks to ${remote}, and everyone who can read it sees them.\n\`nexus create --private\` keeps one to yourself.`;
}

function describe(result: Initialized): string {
  const { outcome, path, remote, tasks } = result;
  const headline = {
    created: `Set up Nexus in ${path}`,
    adopted: `Set up Nexus in ${path}, with ${counted(tasks, 'task')} from ${remote}`,
    existing: `Nexus is set up in ${path}, with ${counted(tasks, 'task')}`,
  }[outcome];
  return `${headline}\n${audienceOf(result)}`;
}

export const init = defineCommand({
  summary: 'Set Nexus up here, or adopt the remote’s tasks',
  usage: ['[OPTIONS]'],
  description: 'It is safe to repeat, and changes no file of the working tree.',
  arity: [0, 0],
  options: {
    private: { type: 'flag', describe: 'Keep new tasks in this clone' },
    'no-hooks': { type: 'flag', describe: 'Install no git hooks' },
    standalone: { type: 'flag', describe: 'Keep the tasks in .nexus/, in a folder outside git' },
    remote: { type: 'text', value: 'REMOTE', describe: 'The remote that has the tasks (default: origin)' },
    name: { type: 'text', value: 'NAME', describe: 'The project’s name (default: the folder’s)' },
  },
  examples: [
    ['nexus init', 'In a repository, new or cloned'],
    ['nexus init --standalone --name Home', 'In any other folder'],
  ],
  async run({ context, options }) {
    const { standalone, remote, name } = options;
    const result = await initialize(context, {
      standalone,
      remote,
      name,
      private: options.private,
      hooks: options['no-hooks'] && false,
    });
    const next =
      result.tasks === 0
        ? 'Next: `nexus create "TITLE"`, or `nexus import` to bring in a backlog.'
        : 'Next: `nexus ready`.';
    return {
      json: result,
      text: () => safeText(describe(result)),
      hints: [next],
    };
  },
});
