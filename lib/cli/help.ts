import yargs from 'yargs';
import type { Command, Options } from './command.ts';
import { flagOf, GLOBAL_OPTIONS } from './parse.ts';
import { ALIASES, GROUPS } from './registry.ts';
import type { Screen } from './screen.ts';

const WIDEST = 100;

export const QUERY_TERMS: [term: string, meaning: string][] = [
  ['login "two words"', 'Text in the title, body or notes, in any case'],
  ['status=todo,in-review', 'Any of these values'],
  ['!tags=bug', 'Not that; `tags!=bug` is the same'],
  ['priority=urgent,high', 'urgent, high, normal or low'],
  ['assignee=sam', 'Also `id`, `tags`, `parent`, `scope`, `branch` and `source`'],
  ['assignee=none', 'Tasks that have no such value'],
  ['due<2027-03-01', 'Also `>`, `<=`, `>=` and `=`, on `due`, `defer`, `created` and `updated`'],
  ['updated>-2d', 'A date may be today, tomorrow, yesterday, +3d, -2w or -4h'],
  ['is=ready', 'Also blocked, open, closed, overdue, conflicted and mine'],
  ['team=web', 'A custom field'],
  ['@triage', 'The query saved by `nexus config query.triage QUERY`'],
];

/** An option as the help and the manual write it. */
export function optionRows(options: Options): [flags: string, describe: string][] {
  return Object.entries(options).map(([name, { short, value, describe }]) => [
    `${short ? `-${short}, ` : ''}${flagOf(name)}${value ? ` ${value}` : ''}`,
    describe,
  ]);
}

export function aliasesOf(name: string): string[] {
  return [...ALIASES].flatMap(([alias, target]) => (target === name ? [alias] : []));
}

/** Has yargs lay out a page. A line with a tab in it is two columns, each wrapped by itself. */
function layOut(blocks: string[], { columns }: Screen): Promise<string> {
  const width = Math.min(columns, WIDEST);
  const pages = blocks.map((block) =>
    yargs()
      .scriptName('nexus')
      .detectLocale(false)
      .help(false)
      .version(false)
      .wrap(width)
      .usage(block)
      .getHelp(),
  );
  return Promise.all(pages).then((laidOut) => laidOut.join('\n\n'));
}

function section(heading: string, rows: [string, string][], { style }: Screen, width = 0): string {
  return [
    style.bold(heading),
    ...rows.map(([left, right]) => `  ${style.cyan(left.padEnd(width))}  \t${right}`),
  ].join('\n');
}

export async function generalHelp(screen: Screen): Promise<string> {
  const groups = Object.entries(GROUPS).map(async ([heading, loaders]) => {
    const rows = Object.entries(loaders).map(async ([name, load]): Promise<[string, string]> => [
      name,
      (await load()).summary,
    ]);
    return section(heading, await Promise.all(rows), screen, 10);
  });
  return layOut(
    [
      `${screen.style.bold('usage:')} nexus [-C DIR] COMMAND [ARGS] [--json]`,
      'Nexus keeps tasks and their history in your git repository, in refs/nexus/tasks.',
      ...(await Promise.all(groups)),
      section('options of every command', optionRows(GLOBAL_OPTIONS), screen),
      'See `nexus help COMMAND` for examples, and `nexus help query` for searching.',
    ],
    screen,
  );
}

export async function commandHelp(name: string, command: Command, screen: Screen): Promise<string> {
  const { style } = screen;
  const usage = command.usage.map((form, at) =>
    `${style.bold(at === 0 ? 'usage:' : '   or:')} nexus ${name} ${form}`.trimEnd(),
  );
  const aliases = aliasesOf(name).map((alias) => ` Also \`nexus ${alias}\`.`);
  const options = optionRows(command.options);
  const blocks = [`${command.summary}. ${command.description ?? ''}${aliases.join('')}`.trim()];
  if (options.length > 0) blocks.push(section('options', options, screen));
  // Examples are not wrapped, so that they can be pasted.
  const examples = command.examples.map(([line, purpose]) => `  ${style.dim(`# ${purpose}`)}\n  ${line}`);
  return [
    usage.join('\n'),
    await layOut(blocks, screen),
    [style.bold('examples'), ...examples].join('\n'),
  ].join('\n\n');
}

export function queryHelp(screen: Screen): Promise<string> {
  return layOut(
    [
      'A query is a list of terms, which all have to hold. `list` and `ready` take one, and so does --where. Put it in single quotes, so that the shell leaves ! < and > alone.',
      section('terms', QUERY_TERMS, screen),
      'Closed tasks are left out, unless you pass --all or the query names a status.',
    ],
    screen,
  );
}
