/** Makes a small project in a scratch folder, and shows Nexus at work on it. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './root.js';

const NEXUS = join(root, 'bin/nexus.js');
const project = join(mkdtempSync(join(tmpdir(), 'nexus-demo-')), 'recipe-app');

const PLAN = [
  { op: 'tag', name: 'bug', color: 'd73a4a', description: 'It used to work' },
  { op: 'tag', name: 'api', color: '1d76db' },
  { op: 'tag', name: 'ui', color: '8957e5' },
  {
    op: 'create',
    title: 'Recipe search',
    id: 'search',
    priority: 'high',
    due: '+2w',
    body: 'Find a recipe by what is in the fridge.',
  },
  { op: 'create', title: 'Choose a search engine', id: 'engine', parent: 'search', status: 'done' },
  {
    op: 'create',
    title: 'Index the ingredients',
    id: 'index',
    parent: 'search',
    deps: ['engine'],
    priority: 'high',
    tags: ['api'],
    body: 'Plurals and synonyms must match.\n\n- [x] Stem each word\n- [ ] Treat `aubergine` and `eggplant` as one',
  },
  {
    op: 'create',
    title: 'Add the search endpoint',
    id: 'endpoint',
    parent: 'search',
    deps: ['index'],
    tags: ['api'],
  },
  {
    op: 'create',
    title: 'Build the search box',
    id: 'search-box',
    parent: 'search',
    deps: ['endpoint'],
    tags: ['ui'],
  },
  { op: 'create', title: 'Fix halving of fractions', priority: 'urgent', tags: ['bug'], due: 'tomorrow' },
  { op: 'create', title: 'Add a print layout', priority: 'low', tags: ['ui'] },
  { op: 'start', id: 'index' },
  { op: 'note', id: 'index', text: 'Stemming is in. Synonyms are next.' },
];

/**
 * @param {string[]} args
 * @param {string} [input]
 */
function quietly(args, input) {
  execFileSync(process.execPath, [NEXUS, ...args], { cwd: project, input, stdio: 'pipe' });
}

/** @param {string[]} args */
function show(...args) {
  const line = `$ nexus ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`;
  console.log(`\n${process.stdout.isTTY ? `\x1b[1m${line}\x1b[22m` : line}`);
  execFileSync(process.execPath, [NEXUS, '--no-pager', ...args], { cwd: project, stdio: 'inherit' });
}

mkdirSync(project);
for (const args of [
  ['init', '--quiet', '--initial-branch=main'],
  ['config', 'user.name', 'demo'],
  ['config', 'user.email', 'demo@example.com'],
]) {
  execFileSync('git', args, { cwd: project });
}
quietly(['init']);
quietly(['batch'], PLAN.map((step) => JSON.stringify(step)).join('\n'));

show('list');
show('graph', 'search');
show('show', 'index');
show('done', 'index');
show('ready');
console.log(
  `\nThe demo is yours to play with:\n  cd "${project}"\n  alias nexus='node "${NEXUS}"'\n  nexus help`,
);
