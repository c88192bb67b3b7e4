/** The demo's backlog, with ten weeks of history for the charts. */
const DAYS = 70;

const INDEX_BODY = `A search for _tomatoes_ has to find a recipe that says _tomato_, and the other way round.

## Steps

- [x] Stem each word
- [x] Treat \`aubergine\` and \`eggplant\` as one
- [ ] Build the index again when a recipe is saved

\`\`\`ts
const index = buildIndex(recipes);
index.find(['Tomatoes', 'eggplant']); // ratatouille, moussaka
\`\`\``;

/**
 * Each is an id, a title, its fields, and on which days it was made, started and closed.
 * @type {[string, string, Record<string, unknown>, ...number[]][]}
 */
const TASKS = [
  ['schema', 'Design the recipe schema', { tags: ['api'], assignee: 'demo' }, 0, 1, 4],
  ['sign-in', 'Sign in with a link by email', { tags: ['api'], assignee: 'agent' }, 0, 3, 11],
  ['editor', 'Write and edit a recipe', { tags: ['ui'], assignee: 'demo' }, 1, 6, 18],
  ['photos', 'Upload photos of a dish', { tags: ['ui'], assignee: 'agent' }, 4, 14, 20],
  ['units', 'Convert cups to grams', { assignee: 'agent' }, 9, 21, 24],
  [
    'timer',
    'Timers stop when the screen locks',
    { tags: ['bug'], priority: 'high', assignee: 'demo' },
    22,
    23,
    25,
  ],
  ['servings', 'Scale a recipe by servings', { assignee: 'agent' }, 12, 27, 33],
  ['dark', 'Add a dark theme', { tags: ['ui'], priority: 'low', assignee: 'agent' }, 15, 38, 41],
  ['ratings', 'Let readers rate recipes', { priority: 'low', status: 'canceled' }, 16, 40, 42],
  ['search', 'Recipe search', { priority: 'high', body: 'Find a recipe by what is in the fridge.' }, 30],
  ['engine', 'Choose a search engine', { parent: 'search', assignee: 'demo' }, 30, 44, 52],
  [
    'index',
    'Index the ingredients',
    {
      parent: 'search',
      deps: ['engine'],
      priority: 'high',
      tags: ['api'],
      assignee: 'agent',
      body: INDEX_BODY,
    },
    31,
    64,
  ],
  ['endpoint', 'Add the search endpoint', { parent: 'search', deps: ['index'], tags: ['api'] }, 31],
  ['search-box', 'Build the search box', { parent: 'search', deps: ['endpoint'], tags: ['ui'] }, 32],
  ['diets', 'Filter by diet and allergy', { parent: 'search', deps: ['index'], tags: ['ui'] }, 36],
  ['planner', 'Meal planner', { body: 'Plan a week, and shop for it once.' }, 45],
  ['week', 'Drag recipes onto a week', { parent: 'planner', tags: ['ui'], assignee: 'demo' }, 45, 61],
  ['shopping', 'Make a shopping list from the plan', { parent: 'planner', deps: ['week', 'units'] }, 46],
  ['paste', 'Import a recipe from a web page', { tags: ['api'], assignee: 'agent' }, 40, 53, 58],
  [
    'slow',
    'The home page loads every photo at full size',
    { tags: ['bug', 'speed'], assignee: 'agent' },
    56,
    60,
    62,
  ],
  ['offline', 'Keep saved recipes offline', { tags: ['speed'], assignee: 'agent' }, 50, 66],
  ['print', 'Add a print layout', { priority: 'low', tags: ['ui'] }, 57],
  [
    'fractions',
    'Halving ¾ cup gives 0.375 cups',
    { priority: 'urgent', tags: ['bug'], due: '+4d', assignee: 'demo' },
    68,
    69,
  ],
];

const LABELS = { bug: 'e5484d', api: '3b82f6', ui: 'a855f7', speed: '14b8a6' };

/** @param {import('./demo.js').Demo} demo */
export async function addTasks({ nexus, as }) {
  const founder = as('demo', DAYS * 24);
  await nexus.initialize(founder, {});
  for (const [name, color] of Object.entries(LABELS)) await nexus.setLabel(founder, { name, color });
  await nexus.saveQuery(founder, { name: 'bugs', query: 'tags=bug' });
  await nexus.saveQuery(founder, { name: 'ready', query: 'is=ready' });

  const steps = TASKS.flatMap(([id, title, { status = 'done', ...fields }, ...days]) => {
    const work = [
      { op: 'create', id, title, ...fields },
      { op: 'status', id, status: 'in-progress' },
      { op: 'status', id, status },
    ];
    return days.map((day, at) => ({ day, step: work[at] }));
  });
  for (const { day, step } of steps.toSorted((a, b) => a.day - b.day))
    await nexus.runBatch(as('demo', (DAYS - day) * 24), { lines: JSON.stringify(step) });

  const [agent, id] = [as('agent', 20), 'index'];
  await nexus.noteTask(agent, {
    id,
    text: 'Stemming is in. The synonyms are a plain table for now, so that cooks can add to it.',
  });
  const { id: check } = await nexus.addCheck(agent, { id, text: 'A plural finds its singular' });
  await nexus.addCheck(agent, { id, text: 'A new recipe is found at once' });
  await nexus.markCheck(agent, { id, check, status: 'passed', note: 'See `test/search.test.ts`.' });
}
