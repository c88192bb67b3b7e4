import { resolve } from 'node:path';
import { NexusError } from '../model/errors.ts';
import { CONDITIONS } from '../model/query.ts';
import { PRIORITIES, STATUSES } from '../model/vocabulary.ts';
import type { Context } from '../store/context.ts';
import { completeId } from '../tasks/complete.ts';
import type { Catalogue, Completion } from './command.ts';
import { commandPosition } from './command-position.ts';
import { descend, flagOf, GLOBAL_OPTIONS, optionNamed } from './parse.ts';

/** Each asks `nexus completion --words`, and offers file names where that has nothing. Git finds `_git_nexus` itself. */
export const SCRIPTS = new Map([
  [
    'bash',
    `_nexus_from() {
  local IFS=$'\\n'
  COMPREPLY=($(nexus completion --words -- "\${COMP_WORDS[@]:$1:COMP_CWORD-$1+1}" 2>/dev/null))
}
_nexus() { _nexus_from 1; }
_git_nexus() { _nexus_from $((\${__git_cmd_idx:-1} + 1)); }
complete -o default -F _nexus nexus git-nexus`,
  ],
  [
    'zsh',
    `_nexus() {
  local -a found
  found=(\${(f)"$(nexus completion --words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
_git-nexus() { _nexus; }
(( $+functions[compdef] )) || { autoload -U compinit && compinit; }
compdef _nexus nexus git-nexus`,
  ],
  [
    'fish',
    `function __nexus_complete
  set -l typed (commandline -ct)
  set -l found (nexus completion --words -- (commandline -opc)[2..] "$typed" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$typed"; end
end
complete -c nexus -f -a '(__nexus_complete)'
complete -c git-nexus -f -a '(__nexus_complete)'`,
  ],
]);

const QUERY_VALUES = new Map<string, Completion>([
  ['status', STATUSES],
  ['priority', PRIORITIES],
  ['is', CONDITIONS],
  ['id', 'id'],
  ['parent', 'id'],
]);

async function offer(context: Context, kind: Completion | undefined, typed: string): Promise<string[]> {
  if (kind === undefined || kind === 'path') return [];
  // In a list, only the item after the last comma or = is being typed.
  const head = /^.*[,=]/.exec(typed)?.[0] ?? '';
  const prefix = typed.slice(head.length);
  try {
    const names =
      typeof kind === 'string'
        ? await completeId(context, { prefix, closedFirst: kind === 'closed-id' })
        : kind.filter((name) => name.startsWith(prefix));
    return names.map((name) => head + name);
  } catch (error) {
    if (error instanceof NexusError) return [];
    throw error;
  }
}

/** What the last of the words after `nexus` could be. */
export async function candidatesFor(
  here: Context,
  words: string[],
  { commands, aliases }: Catalogue,
): Promise<string[]> {
  // Bash makes a word of each =, and wants back only what follows the last.
  const joined = words
    .join('\n')
    .replace(/\n=(\n|$)/g, '=')
    .split('\n');
  if (words.slice(-2).includes('=')) {
    return (await candidatesFor(here, joined, { commands, aliases })).map((candidate) =>
      candidate.replace(/^.*=/, ''),
    );
  }
  const [before, typed] = [joined.slice(0, -1), joined.at(-1) ?? ''];
  const context = { ...here, cwd: resolve(here.cwd, ...before.filter((_, at) => before[at - 1] === '-C')) };
  const position = commandPosition(before);
  const name = before[position] ?? '';
  const first = await commands.get(aliases.get(name) ?? name)?.();
  const named = first && descend({ name, command: first, rest: before.slice(position + 1) });
  const command = named && 'run' in named.command ? named.command : undefined;
  const options = { ...command?.options, ...GLOBAL_OPTIONS };

  const valued = (word: string | undefined) =>
    [optionNamed(options, word ?? '')?.[1]].find((option) => option && option.type !== 'flag');
  const key = /^!?([\w-]+)=/.exec(typed)?.[1];
  const pending = valued(before.at(-1)) ?? valued(key);
  if (key && QUERY_VALUES.has(key)) return offer(context, QUERY_VALUES.get(key), typed);
  if (pending) return offer(context, pending.completes, typed);
  if (typed.startsWith('-')) return offer(context, Object.keys(options).map(flagOf), typed);
  if (position < 0 || name === 'help')
    return offer(context, [...commands.keys(), position < 0 ? 'help' : 'query'], typed);

  if (named && 'members' in named.command) return offer(context, Object.keys(named.command.members), typed);

  const rest = named?.rest ?? [];
  const given = rest.filter((word, at) => !word.startsWith('-') && !valued(rest[at - 1])).length;
  const { completes = [], arity = [0, 0] } = command ?? {};
  return offer(context, completes[given] ?? (arity[1] === Infinity ? completes.at(-1) : undefined), typed);
}
