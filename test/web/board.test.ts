import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { backlog, becomes, visit } from '../support/browsing.ts';
import { remote, sync, worktreeOf } from '../support/team.ts';

const card = (page, id: string) => page.locator(`[data-task-id="${id}"]`);
const column = (page, name: string) => page.getByRole('region', { name, exact: true });
const idsIn = (within) => () =>
  within.locator('[data-uid]').evaluateAll((cards) => cards.map((one) => one.dataset.taskId).join(' '));
const focused = (page) => () =>
  page.evaluate(() => document.activeElement?.closest<HTMLElement>('[data-uid]')?.dataset.taskId);

it('creates a task from an empty board, and keeps a draft through Escape and a refusal', async () => {
  const sandbox = await backlog();
  const { page, sees, press, field, click, search, choose } = await visit(sandbox);
  await sees('No tasks here yet');
  expect(page.url()).not.toContain('token');
  await press('c');
  await field('Description').fill('It **loops**.');
  await click('Create');
  await page.locator('dialog [role=alert]').waitFor();
  await press('Escape', 'c');
  await field('Title').fill('Fix the login');
  await click('To do', 'In progress');
  await click('Normal', 'High');
  await click('Assignee', 'Ada');
  await click('Tags');
  await search('bug');
  await choose('Add “bug”');
  await click('Private');
  await click('Create');
  await becomes(idsIn(column(page, 'In progress')), 'fix-the-login');
  expect(await sandbox.show('fix-the-login')).toMatchObject({
    body: 'It **loops**.',
    priority: 'high',
    assignee: 'Ada',
    tags: ['bug'],
    private: true,
  });

  await click('New task in Done');
  await field('Title').fill('Shipped');
  await press('Enter');
  await becomes(idsIn(column(page, 'Done')), 'shipped');
  await page.locator('.toast', { hasText: 'Shipped' }).getByText('Open').click();
  await becomes(() => page.title(), 'Shipped');
});

it('moves a card by dragging and by key, and undoes it from the toast', async () => {
  const sandbox = await backlog({ title: 'One', priority: 'high' }, 'Two');
  const { page, press, click } = await visit(sandbox);
  await card(page, 'one').dragTo(column(page, 'Done'));
  await becomes(idsIn(column(page, 'Done')), 'one');
  await click('Undo');
  await becomes(idsIn(column(page, 'To do')), 'one two');
  await click('Redo');
  await becomes(idsIn(column(page, 'To do')), 'two');

  await card(page, 'two').getByRole('link').focus();
  await press('Shift+ArrowRight');
  await becomes(idsIn(column(page, 'In progress')), 'two');
  await becomes(focused(page), 'two');
  await press('l');
  await becomes(focused(page), 'one');
  await press('z');
  await becomes(() => sandbox.show('two'), { status: 'todo' });
});

it('does every action of a card’s menu', async () => {
  const sandbox = await backlog('One', 'Epic');
  const { page, choose, search, clipboard, press } = await visit(sandbox);
  const act = async (...choices: string[]) => {
    await card(page, 'one').click({ button: 'right' });
    await choose(...choices);
  };
  await act('Priority', 'Urgent');
  await act('Assignee', 'Ada');
  await act('Tags');
  await search('needs design');
  await choose('Add “needs-design”');
  await act('Epic', 'Epic');
  await act('Due date');
  await search('2040-03-01');
  await press('Enter');
  await act('Defer', 'Tomorrow');
  await act('Copy id');
  await becomes(clipboard, 'one');
  await act('Status', 'In review');
  await becomes(() => sandbox.show('one'), {
    status: 'in-review',
    priority: 'urgent',
    assignee: 'Ada',
    tags: ['needs-design'],
    parent: 'epic',
    due: '2040-03-01',
    defer: expect.any(String),
  });

  await becomes(idsIn(column(page, 'In review')), 'one');
  await act('Assignee', 'Nobody');
  await act('Tags', 'needs-design');
  await act('Epic', 'No epic');
  await act('Due date', 'No date');
  await becomes(() => sandbox.show('one'), { assignee: null, tags: [], parent: null, due: null });
  await act('Open');
  await becomes(() => page.title(), 'One');
  await press('Escape');
  await card(page, 'one').hover();
  await page.getByLabel('Actions for One').click();
  await choose('Delete');
  await becomes(() => sandbox.ids(), ['epic']);
});

it('selects several tasks, and changes them in one transaction', async () => {
  const sandbox = await backlog('A1', 'A2', 'A3', 'A4');
  const { page, press, click, sees, search, choose } = await visit(sandbox, '/list?sort=title');
  await page.getByLabel('Select A1').click();
  await card(page, 'a3').click({ modifiers: ['Shift'] });
  await sees('3 selected');
  await press('x');
  await sees('2 selected');
  await click('Priority', 'High');
  await click('Assignee', 'Ada');
  await click('Epic', 'A4');
  await click('Tags');
  await search('ui');
  await choose('Add “ui”');
  await click('Status', 'In progress');
  await becomes(
    async () =>
      (await sandbox.ids('priority=high assignee=Ada parent=a4 tags=ui status=in-progress')).toSorted(),
    ['a1', 'a2'],
  );
  await click('Clear the selection');
  await press('Control+a');
  await sees('4 selected');
  await click('Delete');
  await sees('Deleted 4 tasks');
  await press('z');
  await becomes(async () => (await sandbox.ids()).length, 4);
});

it('filters with completion and chips, saves the query, and keeps the view in the address', async () => {
  const sandbox = await backlog(
    { title: 'Crash', tags: ['bug'], priority: 'high' },
    { title: 'Typo', tags: ['bug'] },
    'Feature',
  );
  const { page, press, click, search, params, sees } = await visit(sandbox);
  const filter = page.getByRole('combobox', { name: 'Filter' });
  await sees('3 tasks');
  await press('/');
  await page.keyboard.type('ta');
  await page.getByRole('option', { name: 'tags=', exact: true }).click();
  await page.keyboard.type('b');
  await becomes(() => page.getByRole('option').allInnerTexts(), ['tags=bug']);
  await press('Tab');
  await page.keyboard.type('priority=high');
  await becomes(idsIn(page), 'crash');
  await click('Remove priority=high');
  await click('Order by: Priority', 'Title');
  await page.reload();
  await becomes(idsIn(page), 'crash typo');
  expect(params()).toEqual({ q: 'tags=bug', sort: 'title' });

  await click('Save');
  await search('bugs');
  await press('Enter');
  await becomes(params, { q: '@bugs' });
  expect(await sandbox.ids('@bugs')).toEqual(['crash', 'typo']);
  await filter.fill('"two words" is=rea');
  await becomes(() => page.getByRole('option').allInnerTexts(), ['is=ready']);
  await filter.fill('priority=hihg');
  await press('Enter');
  await becomes(() => page.getByRole('alert').innerText(), expect.stringContaining('hihg'));
  await filter.fill('nothing-has-this');
  await click('Clear the filter');
  await page.getByRole('link', { name: 'bugs' }).click();
  await becomes(idsIn(page), 'crash typo');
  await click('Remove the query bugs');
  await becomes(() => page.getByRole('link', { name: 'bugs' }).count(), 0);
});

it('groups by epic, assignee, tag and priority, where a drop sets that field', async () => {
  const sandbox = await backlog(
    'Epic',
    { title: 'Child', parent: 'epic', assignee: 'Bob', tags: ['api'] },
    { title: 'Loose', tags: ['ui'] },
  );
  const { page, click } = await visit(sandbox);
  for (const [grouping, target, changed] of [
    ['Epic', 'Epic', { parent: 'epic' }],
    ['Assignee', 'Bob', { assignee: 'Bob' }],
    ['Tag', 'api', { tags: ['api'] }],
    ['Priority', 'Low', { priority: 'low' }],
  ] as const) {
    await click(/^Group by/, grouping);
    await column(page, target).waitFor();
    await card(page, 'loose').dragTo(column(page, target));
    await becomes(() => sandbox.show('loose'), changed);
  }
});

it('draws only the cards in view, and reaches the last of thousands', async () => {
  const sandbox = await backlog(
    ...Array.from({ length: 2000 }, (_, at) => `Task ${String(at).padStart(4, '0')}`),
  );
  const { page, server } = await visit(sandbox);
  for (const path of ['/', '/list']) {
    await page.goto(server.address(`${path}?sort=title`));
    await card(page, 'task-0000').click({ modifiers: ['Shift'] });
    await becomes(async () => {
      await page.locator('lit-virtualizer').evaluate((list) => list.scrollTo(0, list.scrollHeight));
      return card(page, 'task-1999').count();
    }, 1);
    expect(await page.locator('[data-uid]').count()).toBeLessThan(100);
    await card(page, 'task-1999').click({ modifiers: ['Shift'] });
    await page.getByText('2,000 selected').waitFor();
    await page.keyboard.press('Escape');
    await card(page, 'task-1999').click();
    await becomes(() => page.title(), 'Task 1999');
    await page.goBack();
    await becomes(focused(page), 'task-1999');
  }
});

it('looks from another worktree, or at the whole repository', async () => {
  const sandbox = await backlog('Everywhere');
  await worktreeOf(sandbox, 'feature').create('Scoped', { here: true });
  const { page, click } = await visit(sandbox, '/?sort=title');
  await becomes(idsIn(page), 'everywhere');
  await click(/^Look from/, 'feature');
  await becomes(idsIn(page), 'everywhere scoped');
  await click(/^Look from/, 'main');
  await becomes(idsIn(page), 'everywhere');
  await click('1 more on other branches');
  await becomes(idsIn(page), 'everywhere scoped');
});

it('follows the CLI and another tab, and syncs with a button', async () => {
  const team = remote();
  const [ada, bob] = [await team.join('Ada'), await team.join('Bob')];
  await bob.create('Theirs');
  await sync(bob);
  const { page, server, click, sees } = await visit(ada);
  await sees('No tasks here yet');
  ada.json('create', 'Mine');
  await becomes(idsIn(page), 'mine');
  const other = await page.context().newPage();
  await other.goto(server.origin);
  await card(other, 'mine').dragTo(column(other, 'Done'));
  await becomes(idsIn(column(page, 'Done')), 'mine');
  await click(/^Sync: \d+ changes to send/);
  await sees('Nothing to send');
  await becomes(idsIn(page), 'theirs mine');
  await sync(bob);
  expect((await bob.show('mine')).status).toBe('done');

  ada.git('remote', 'set-url', 'origin', `${team.url}-gone`);
  await click(/^Sync/);
  await becomes(() => page.locator('.toast[role=alert]').innerText(), expect.stringContaining('origin'));
});

it('does every command of the palette', async () => {
  const sandbox = await remote().join('Ada');
  await sandbox.create('Find the needle', { tags: ['bug'] });
  await nexus.saveQuery(sandbox.context, { name: 'bugs', query: 'tags=bug' });
  const { page, press, choose, click, search, sees, params, field } = await visit(sandbox);
  const run = (...choices: string[]) => click('Search', ...choices);
  await sees('to send');
  for (const place of ['List', 'Reviews', 'Graph', 'Insights', 'Board']) {
    await run(`Go to ${place}`);
    await page.getByRole('heading', { name: place, level: 1 }).waitFor();
  }
  await run('@bugs');
  await becomes(params, { q: '@bugs' });
  await run('Sync');
  await sees('Nothing to send');
  await run('Undo');
  await sees('Nothing to undo');
  for (const [theme, scheme] of [
    ['Dark', 'dark'],
    ['Light', 'light'],
    ['System', 'light dark'],
  ]) {
    await run('Theme', theme);
    await becomes(() => page.evaluate(() => getComputedStyle(document.body).colorScheme), scheme);
  }
  for (const sheet of ['New task', 'Keyboard shortcuts']) {
    await run(sheet);
    await page.getByRole('dialog', { name: sheet }).getByLabel('Close').click();
  }
  await press('?');
  await sees('Next and previous line');
  await press('Escape');

  await run('Labels');
  await page.getByLabel('Colour of bug').fill('#ff0000');
  await field('Description of bug').fill('It used to work');
  await press('Enter');
  const dot = () => page.locator('.card .dot').evaluate((one) => getComputedStyle(one).backgroundColor);
  await becomes(dot, 'rgb(255, 0, 0)');
  await click('Clear the colour of bug');
  await becomes(() => nexus.listLabels(sandbox.context, {}), {
    labels: [{ color: null, description: 'It used to work' }],
  });
  await press('Escape', 'Control+k');
  await search('needle');
  await choose('Find the needle');
  await becomes(() => page.title(), 'Find the needle');
  await run('Status', 'Done');
  await becomes(() => sandbox.show('find-the-needle'), { status: 'done' });
});

it('says what is wrong with a stale secret or an unknown task', async () => {
  const { page, server, sees } = await visit(await backlog('One'), '/task/nothing');
  await page.getByRole('link', { name: 'Go to the board' }).click();
  await becomes(idsIn(page), 'one');
  await page.goto(`${server.origin}/?token=stale`);
  await sees('Open the address that nexus serve printed');
  expect(await idsIn(page)()).toBe('');
});

it('lets go of a selected task that leaves the view, and keeps the focus with a card that moves', async () => {
  const sandbox = await backlog('A1', 'A2', 'A3');
  const { page, press, choose } = await visit(sandbox, '/?q=status=todo');
  await card(page, 'a3').getByRole('link').focus();
  await press('p');
  await choose('Urgent');
  await becomes(async () => (await idsIn(page)()).slice(0, 2), 'a3');
  await becomes(focused(page), 'a3');
  await press('x', 's');
  await choose('Done');
  await page.locator('.bulk').waitFor({ state: 'detached' });
  await becomes(async () => ['a1', 'a2'].includes(await focused(page)()), true);
  await press('Delete');
  await becomes(async () => (await sandbox.ids()).length, 1);
  expect((await sandbox.show('a3')).status).toBe('done');
});
