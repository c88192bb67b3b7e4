import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { backlog, becomes, give, visit } from '../support/browsing.ts';
import { serve } from '../support/serving.ts';

const id = 'login';
const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><script>top.ran = 1; fetch("/ran")</script></svg>';

async function onTask(fields = {}, ...others) {
  const sandbox = await backlog({ title: 'Login', ...fields }, ...others);
  return { sandbox, task: () => sandbox.show(id), ...(await visit(sandbox, `/task/${id}`)) };
}

it('edits every field in place', async () => {
  const { page, task, click, field, press, search, choose, sees } = await onTask({ private: true });
  const enter = async (name: string, text: string) => {
    await field(name).fill(text);
    await press('Enter');
  };
  await click('Publish…', 'Share it with everyone');
  await enter('Title', 'Sign in');
  await click(/^Status/, 'In progress');
  await click(/^Priority/, 'Low');
  await click(/^Assignee/);
  await search('Bob');
  await choose('Assign to “Bob”');
  await click(/^Due date/, 'In a week');
  await click(/^Listed on/, 'Only main');
  await enter('New field', 'team=web');
  await enter('team', 'core');
  await becomes(task, {
    title: 'Sign in',
    status: 'in-progress',
    priority: 'low',
    assignee: 'Bob',
    due: expect.any(String),
    scope: 'main',
    fields: { team: 'core' },
    private: false,
  });
  await click(/^Listed on/, 'Every branch');
  await becomes(task, { scope: null });

  await enter('Title', ' ');
  await page.locator('h1 [role=alert]').waitFor();
  await click('Actions', 'Delete');
  await sees('This task has been deleted');
});

it('renders Markdown, and ticks the right box among lookalikes', async () => {
  const body =
    '```js\n- [ ] const shown = true;\n```\n\n- [ ] same\n- [ ] same\n  - [x] inner\n\n| a |\n|---|\n| b |';
  const { page, task } = await onTask({ body });
  await page.locator('nx-code .hljs-keyword', { hasText: 'const' }).waitFor();
  expect(await page.getByRole('cell').innerText()).toBe('b');
  await page.getByRole('checkbox').nth(1).click();
  await page.getByRole('checkbox').nth(2).click();
  await becomes(task, { body: body.replace('[ ] same\n  - [x]', '[x] same\n  - [ ]') });
});

it('merges a save with an edit made meanwhile, and shows each edit in the history', async () => {
  const { sandbox, page, task, click, field, sees } = await onTask({ body: 'one\n\ntwo\n\nthree' });
  await click('Edit the description');
  await field('Description').fill('one, mine\n\ntwo\n\nthree');
  await nexus.editTasks(sandbox.context, { id, body: 'one\n\ntwo\n\nthree, theirs', priority: 'urgent' });
  await sees('Urgent');
  await page.reload();
  expect(await field('Description').inputValue()).toBe('one, mine\n\ntwo\n\nthree');
  await click('Save');
  await sees('Merged with a change made meanwhile');
  expect((await task()).body).toBe('one, mine\n\ntwo\n\nthree, theirs');

  await click(/^History/);
  await sees('changed the priority from normal to urgent');
  await page.getByText('Show the change').first().click();
  await becomes(() => page.locator('.small-diff .add').allInnerTexts(), ['one, mine']);
});

it.each([
  ['Keep the earlier', 'theirs'],
  ['Keep the later', 'mine'],
  ['Keep both', 'theirs\nmine'],
])('settles overlapping edits with “%s”', async (choice, kept) => {
  const { sandbox, task, click, field, sees } = await onTask({ body: 'top\nmiddle\nend' });
  await click('Edit the description');
  await field('Description').fill('top\nmine\nend');
  await nexus.editTasks(sandbox.context, { id, body: 'top\ntheirs\nend' });
  await click('Save');
  await sees('Two edits changed the same lines');
  await click(choice);
  await becomes(task, { body: `top\n${kept}\nend`, conflicted: false });
});

it('keeps typed text through a live update, a failed save and a restart', async () => {
  const { sandbox, page, server, task, field, click, sees, press } = await onTask();
  await field('Add a note').fill('Half a');
  await nexus.noteTask(sandbox.context, { id, text: 'From the side' });
  await sees('From the side');
  await page.keyboard.type(' thought');
  await press('Escape');
  await server.stop();
  await sees('The board does not answer');
  await click('Add the note');
  await page.locator('nx-editor [role=alert]').waitFor();

  const again = await serve(sandbox, '--port', server.port);
  await sees('The board was started again');
  await (await page.context().newPage()).goto(again.address('/'));
  await page.locator('.banner').waitFor({ state: 'detached' });
  await click('Add the note');
  await becomes(task, { notes: [{ text: 'From the side' }, { text: 'Half a thought' }] });
  await becomes(() => field('Add a note').inputValue(), '');
});

it('previews, edits and removes a note, and asks before it replaces another’s edit', async () => {
  const { sandbox, page, task, field, click, sees } = await onTask();
  await field('Add a note').fill('**Bold**');
  await click('Preview');
  expect(await page.locator('nx-editor strong').innerText()).toBe('Bold');
  await click('Add the note');
  await click('Actions for the note by Ada', 'Edit');
  await field('Note').fill('Plain');
  await nexus.noteTask(sandbox.context, { id, edit: 1, text: 'Theirs' });
  await sees('History 3');
  await click('Save');
  await sees('It now says: Theirs');
  await click('Save');
  await becomes(task, { notes: [{ text: 'Plain' }] });
  await click('Actions for the note by Ada', 'Remove');
  await becomes(task, { notes: [] });
});

it('adds and removes children, dependencies and links, and lists commits', async () => {
  const kinds = ['Depends on', 'Needed by', 'Related', 'Duplicates', 'Discovered from'];
  const { sandbox, page, task, click, field, press, sees } = await onTask(
    {},
    'Old child',
    ...kinds.map((_, at) => `Other ${at}`),
  );
  await click('Add a child', 'An existing task', 'Old child');
  await click('Add a child', 'A new task');
  await page.getByRole('dialog').getByLabel('Title').fill('New child');
  await press('Enter');
  await sees('0 of 2 closed');
  for (const [at, kind] of kinds.entries()) await click('Add a link', kind, `Other ${at}`);
  await becomes(async () => (await page.locator('.kind').allInnerTexts()).toSorted(), kinds.toSorted());
  expect(await task()).toMatchObject({ deps: ['other-0'], dependants: ['other-1'] });
  await click('Add a link', 'Depends on', 'Other 1');
  await becomes(() => page.locator('.toast[role=alert]').innerText(), expect.stringContaining('cycle'));

  for (const title of ['Old child', ...kinds.map((_, at) => `Other ${at}`)]) await click(`Unlink ${title}`);
  await becomes(task, { children: ['new-child'], deps: [], dependants: [], related: [] });
  sandbox.json('hooks', 'install');
  sandbox.commit('Mend the form\n\nCloses: login');
  await page.getByRole('region', { name: 'Commits' }).getByText('Mend the form').waitFor();
  expect(await field('Title').inputValue()).toBe('Login');
});

it('keeps checks with their evidence, and shows a body’s check cards', async () => {
  const body =
    '```nexus-check\ntext: It signs in\nsource: the ticket\n```\n\n```nexus-check\ntext: No source\n```';
  const { sandbox, page, field, press, click, sees } = await onTask({ body });
  const checks = async () => (await nexus.taskPage(sandbox.context, { id })).checks;
  await sees('This check cannot be read: source is missing');
  await field('Add a check').fill('It signs');
  await press('Enter');
  await field('Text of c-1').fill('It signs in');
  await press('Enter');
  for (const status of ['Failed', 'Skipped', 'Pending', 'Passed']) {
    await click(/^c-1 is/, status);
    await becomes(() => page.locator('.check-card .chip').innerText(), status);
  }
  await click('Actions for c-1', 'Write a note');
  await field('What you did, and saw').fill('Tried twice');
  await click('Save');
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    click('Actions for c-1', 'Attach evidence'),
  ]);
  await chooser.setFiles(sandbox.write('run.log', 'ok'));
  await click('Unlink verify/c-1/run.log');
  await page.locator('.evidence').waitFor({ state: 'detached' });
  await click('Actions for c-1', 'Link an attachment', 'verify/c-1/run.log');
  await becomes(checks, [{ status: 'passed', note: 'Tried twice', evidence: ['verify/c-1/run.log'] }]);
  await click('Actions for c-1', 'Remove');
  await becomes(checks, []);
});

it('attaches by drop and paste, and does every action on an attachment', async () => {
  const { sandbox, page, field, click, clipboard, button } = await onTask();
  const paths = async () =>
    (await nexus.taskPage(sandbox.context, { id })).attachments.map(({ path }) => path);
  await give(page.locator('h1'), 'drop', { 'résumé (1).txt': 'dropped', 'shot.svg': SVG, 'spare.bin': 'x' });
  await button('shot.svg').waitFor();
  await give(field('Add a note'), 'paste', { 'shot.svg': SVG });
  await becomes(() => field('Add a note').inputValue(), '![shot-2.svg](attachment:shot-2.svg)\n');
  await click('Add the note');
  await becomes(
    () => page.locator('nx-note img').evaluate((image: HTMLImageElement) => image.naturalWidth),
    30,
  );

  await click('Actions for résumé (1).txt', 'Copy its link');
  await becomes(clipboard, '[résumé (1).txt](attachment:r%C3%A9sum%C3%A9%20%281%29.txt)');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    click('Actions for résumé (1).txt', 'Download'),
  ]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
    'résumé (1).txt',
    'dropped',
  ]);
  await click('Actions for spare.bin', 'Remove');
  await becomes(async () => (await paths()).length, 3);
  await click('Prune…');
  await click('Remove 2 files');
  await becomes(paths, ['shot-2.svg']);
});

it('shows each kind of attachment on another origin, where a page reaches nothing', async () => {
  const { page, server, click, press, errors } = await onTask();
  const probe = `<body><script src="app.js"></script><script>
    const tried = (work) => Promise.resolve().then(work).then(() => 'open', () => 'shut');
    Promise.all([() => parent.document.title, () => localStorage.length, () => fetch('${server.origin}/')].map(tried))
      .then((ways) => document.body.append(ways.join(' ')));
  </script>`;
  await give(page.locator('h1'), 'drop', {
    'a.html': probe,
    'app.js': 'document.body.append("ran ")',
    'a.svg': SVG,
    'a.webm': '',
    'a.mp3': '',
    'a.pdf': '%PDF-1.4',
  });
  for (const [name, tag] of Object.entries({
    'a.svg': 'img',
    'a.webm': 'video',
    'a.mp3': 'audio',
    'a.pdf': 'iframe',
    'a.html': 'iframe',
  })) {
    await click(name);
    const { origin, href } = new URL((await page.locator(`dialog ${tag}`).getAttribute('src'))!);
    expect([origin === server.origin, href.includes(server.secret)]).toEqual([false, false]);
    if (name !== 'a.html') await press('Escape');
  }
  await becomes(() => page.frameLocator('dialog iframe').locator('body').innerText(), 'ran shut shut shut');
  expect(errors.splice(0).join()).toContain('Content Security Policy');
});

it('keeps script in users’ text as text, and fetches no image for it', async () => {
  const other = await serve(await backlog(), '--log-level', 'debug');
  const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const body = `${markup}\n\n[click](javascript:window.ran=1) [data](data:text/html,x) ![pixel](${other.origin}/pixel.png) <img src="${other.origin}/raw.png">\n\n${SVG}`;
  const sandbox = await backlog({ id, title: markup, body, assignee: '<b>Bob</b>' });
  const { page, sees } = await visit(sandbox);
  await page.getByRole('link', { name: markup }).click();
  await give(page.locator('h1 nx-line'), 'drop', { '<img src=x onerror=ran=1>.txt': '' });
  await sees('onerror=ran=1>.txt');
  expect(await page.locator('nx-body').innerText()).toContain(markup);
  expect(
    await page.locator('nx-body a').evaluateAll((links) => links.map((link) => link.getAttribute('href'))),
  ).toEqual([`${other.origin}/pixel.png`]);
  expect(
    await page.evaluate(() => ['ran' in window, document.querySelectorAll('main img, main script').length]),
  ).toEqual([false, 0]);
  expect((await other.stop()).stderr).not.toContain('.png');
});

it('keeps each tab’s draft apart, with the version that it started from', async () => {
  const { sandbox, page, server, task, click, field, sees } = await onTask({ body: 'a\n\nb\n\nc' });
  await click('Edit the description');
  await field('Description').fill('a\n\nb\n\nc, mine');
  await nexus.editTasks(sandbox.context, { id, body: 'a, theirs\n\nb\n\nc' });
  const other = await page.context().newPage();
  await other.goto(`${server.origin}/task/${id}`);
  for (const name of ['Cancel', 'Discard the text', 'Edit the description'])
    await other.getByRole('button', { name }).click();
  await page.reload();
  await click('Save');
  await sees('Merged');
  expect((await task()).body).toBe('a, theirs\n\nb\n\nc, mine');
});

it('hands back what was being typed in a note that someone removes', async () => {
  const { sandbox, click, field, clipboard } = await onTask();
  await nexus.noteTask(sandbox.context, { id, text: 'First' });
  await click('Actions for the note by Ada', 'Edit');
  await field('Note').fill('First, and much more');
  sandbox.json('note', id, '--remove', '1');
  await click('Copy the text');
  await becomes(clipboard, 'First, and much more');
});

it('changes no more than was meant: a check’s note, a list field, the last change', async () => {
  const { sandbox, page, task, click, field, press } = await onTask({
    body: '- [ ] tick',
    fields: { files: ['a.ts', 'b.ts'] },
  });
  const checks = () => nexus.listChecks(sandbox.context, { id });
  await field('Add a check').pressSequentially('first\nsecond\n');
  await click('Actions for c-1', 'Write a note');
  await field('What you did, and saw').fill('Seen');
  await nexus.markCheck(sandbox.context, { id, check: 'c-1', status: 'failed' });
  await click('Save');
  await becomes(checks, [{ text: 'first', status: 'failed', note: 'Seen' }, { text: 'second' }]);

  await field('files').fill('a.ts, b.ts, c.ts');
  await press('Enter');
  await Promise.all([page.waitForResponse('**/saveBody'), page.getByRole('checkbox').click()]);
  await becomes(task, { body: '- [x] tick' });
  await press('Control+z');
  await becomes(task, { body: '- [ ] tick', fields: { files: ['a.ts', 'b.ts', 'c.ts'] } });
});
