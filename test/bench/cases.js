import { RARE_WORD } from './dataset.js';

const id = (task) => `task-${task.number}`;

/**
 * The daily commands. `target` is the most F that each may take, up to 10,000 tasks and at 100,000.
 * `answer` names the titles that it must print, of which `limit` may cut it short.
 */
export const CASES = [
  {
    key: 'show',
    label: 'show',
    target: [1.7, 2],
    args: (task) => ['show', id(task), '--json'],
    call: (nexus, context, task) => nexus.showTask(context, { id: id(task) }),
  },
  {
    key: 'ready',
    label: 'ready --limit 20',
    target: [1.7, 2],
    answer: 'ready',
    limit: 20,
    args: () => ['ready', '--limit', '20', '--json'],
    call: (nexus, context) => nexus.readyTasks(context, { limit: 20 }),
  },
  {
    key: 'query',
    label: 'list QUERY --limit 50',
    target: [1.7, 2],
    answer: 'query',
    limit: 50,
    args: () => ['list', 'tags=bug priority=high', '--limit', '50', '--json'],
    call: (nexus, context) => nexus.listTasks(context, { query: 'tags=bug priority=high', limit: 50 }),
  },
  {
    key: 'open',
    label: 'list --json, all open',
    target: [2, 6],
    answer: 'open',
    args: () => ['list', '--json'],
    call: (nexus, context) => nexus.listTasks(context, {}),
  },
  {
    key: 'search',
    label: 'list --all WORD',
    target: [2, 6],
    answer: 'search',
    args: () => ['list', '--all', RARE_WORD, '--json'],
    call: (nexus, context) => nexus.listTasks(context, { query: RARE_WORD, all: true }),
  },
  {
    key: 'create',
    label: 'create',
    target: [2.6, 3],
    writes: true,
    args: (task) => ['create', `Follow up on ${task.number}`],
    call: (nexus, context, task) => nexus.createTask(context, { title: `Look again at ${task.number}` }),
  },
  {
    key: 'status',
    label: 'status ID STATUS',
    target: [2.6, 3],
    writes: true,
    args: (task, turn) => ['status', id(task), turn % 2 ? 'in-progress' : 'in-review'],
    call: (nexus, context, task) => nexus.setStatus(context, { id: id(task), status: 'todo' }),
  },
  {
    key: 'note',
    label: 'note',
    target: [2.6, 3],
    writes: true,
    args: (task) => ['note', id(task), '-m', 'Looked at it.'],
    call: (nexus, context, task) => nexus.noteTask(context, { id: id(task), text: 'Looked again.' }),
  },
];

export const MEMORY_TARGET_MB = [100, 200];
export const IMPORT_TARGET_S = [3, 30];
export const REBUILD_TARGET_S = [1.5, 15];
