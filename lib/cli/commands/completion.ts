import { basename } from 'node:path';
import { defineCommand } from '../command.ts';
import { candidatesFor, SCRIPTS } from '../complete.ts';
import { usageError } from '../parse.ts';

export const completion = defineCommand({
  summary: 'Print the script that completes commands and ids in a shell',
  usage: ['[bash | zsh | fish]'],
  description: 'With no argument it is for your login shell.',
  arity: [0, Infinity],
  completes: [[...SCRIPTS.keys()], []],
  options: {
    words: { type: 'flag', describe: 'Complete the last of the words after --; the scripts call this' },
  },
  examples: [
    ['eval "$(nexus completion bash)"', 'In ~/.bashrc, or with zsh in ~/.zshrc'],
    ['nexus completion fish | source', 'In ~/.config/fish/config.fish'],
  ],
  async run({ context, args, options, catalogue }) {
    if (options.words) {
      const candidates = await candidatesFor(context, args, catalogue);
      return { json: candidates, text: () => candidates.join('\n') };
    }
    const script =
      SCRIPTS.get(args[0] ?? basename(context.env.SHELL ?? '')) ??
      (args[0] === undefined ? SCRIPTS.get('bash') : undefined);
    if (script === undefined) throw usageError('completion', `there is no completion for '${args[0]}'`);
    return { json: { script }, text: () => script };
  },
});
