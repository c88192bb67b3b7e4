import { resolve } from 'node:path';
import { messageOf, NexusError, systemCode, type ErrorCode } from '../model/errors.ts';
import { didYouMean } from '../model/suggest.ts';
import { createContext } from '../store/context.ts';
import type { Command, Output } from './command.ts';
import { commandPosition } from './command-position.ts';
import { assertArity, parseWords } from './parse.ts';
import { ALIASES, COMMANDS } from './registry.ts';
import { Screen } from './screen.ts';

declare const VERSION: string;

const EXIT_CODES: Partial<Record<ErrorCode, number>> = {
  usage: 2,
  invalid_input: 2,
  lost_race: 3,
  timed_out: 3,
  claimed: 3,
  not_claimable: 3,
  not_your_claim: 3,
};

function commandNamed(typed: string): [name: string, command: Promise<Command>] {
  const name = ALIASES.get(typed) ?? typed;
  const load = COMMANDS.get(name);
  if (load) return [name, load()];
  const hint = `${didYouMean(typed, [...COMMANDS.keys()])}Run \`nexus help\` to see them all.`;
  throw new NexusError('usage', `'${typed}' is not a command`, hint);
}

async function help(topic: string | undefined, screen: Screen): Promise<Output> {
  const { commandHelp, generalHelp, queryHelp } = await import('./help.ts');
  let text: string;
  if (topic === undefined || topic === 'help') text = await generalHelp(screen);
  else if (topic === 'query') text = await queryHelp(screen);
  else {
    const [name, command] = commandNamed(topic);
    text = await commandHelp(name, await command, screen);
  }
  return { json: { help: text }, text: () => text };
}

async function dispatch(words: string[], screen: Screen): Promise<Output> {
  const position = commandPosition(words);
  const typed = words[position];
  const [name, loading] = typed === undefined || typed === 'help' ? ['', undefined] : commandNamed(typed);
  const command = await loading;
  const { args, options } = parseWords(
    name,
    words.filter((_, at) => at !== position),
    command?.options ?? {},
  );
  screen.configure({ json: options.json ?? false, pager: !options['no-pager'] });

  if (options.version) return { json: { version: VERSION }, text: () => `nexus ${VERSION}` };
  if (!command || options.help) return help(name || args[0], screen);
  assertArity(name, command, args);
  const context = createContext({
    cwd: resolve(...(options.C ?? [])),
    author: options.author,
    notify: (message) => screen.notify(message),
    progress: (activity, done, total) => screen.progress(activity, done, total),
  });
  return command.run({ context, args, options, screen, catalogue: { commands: COMMANDS, aliases: ALIASES } });
}

function asFailure(error: unknown): Pick<NexusError, 'message' | 'hint' | 'data'> & { code: string } {
  if (error instanceof NexusError) return error;
  if (systemCode(error) !== undefined) {
    return new NexusError(
      'file_error',
      messageOf(error),
      'Check the permissions and the free space there, then try again.',
    );
  }
  const hint = `This is a bug in Nexus. Please report it with these lines:\n${error instanceof Error ? error.stack : ''}`;
  return { code: 'internal', message: messageOf(error), hint, data: {} };
}

/** Runs one command line and returns its exit code. */
export async function main(words: string[]): Promise<number> {
  const screen = new Screen(process.env);
  // Set at once, so that a mistake in the other arguments is reported as JSON too.
  screen.configure({ json: words.includes('--json'), pager: true });
  try {
    const output = await dispatch(words, screen);
    await screen.show(output);
    return output.exitCode ?? 0;
  } catch (error) {
    screen.fail(asFailure(error));
    return error instanceof NexusError ? (EXIT_CODES[error.code] ?? 1) : 1;
  }
}
