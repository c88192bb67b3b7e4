import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { backlog, becomes, visit } from '../support/browsing.ts';
import { comment, id, revise, statements, text, threads } from '../support/reviewing.ts';

const BASE = statements('login', 100);
const FIRST = BASE.with(9, BASE[9]!.replace('compute', 'lookUp')).with(
  79,
  '// <script>window.ran = 1</script>',
);
const FILE = 'src/login.ts';

async function reviewed(files = {}) {
  const sandbox = await backlog('Login');
  sandbox.commit('Base', { [FILE]: text(BASE) });
  sandbox.git('checkout', '--quiet', '-b', 'work');
  await revise(sandbox, { [FILE]: text(FIRST), 'src/ui/form.ts': text(statements('form', 3)), ...files });
  return sandbox;
}

const file = (page, path = FILE) =>
  page.locator('nx-file', { has: page.getByRole('heading', { name: path }) });
const number = (page, line: number, side = 'new') =>
  file(page).getByLabel(`Comment on ${side} line ${line}`, { exact: true });
const added = (page) => () => page.locator('code.add').allInnerTexts();

it('shows a diff unified and split, with colours, word marks and context to unfold', async () => {
  const { page, click, button, params } = await visit(
    await reviewed({ 'package-lock.json': '{"locked": 1}\n' }),
    '/reviews',
  );
  await page.getByRole('link', { name: /Login/ }).click();
  await becomes(() => file(page).locator('code.add mark').first().innerText(), 'lookUp');
  await file(page).locator('.hljs-keyword').first().waitFor();
  expect(await added(page)()).toContain(FIRST[79]);
  await click('Show 17 lines');
  await button('Show the next 20 lines').first().click();
  await number(page, 33).waitFor();
  await button('Show the previous 20 lines').click();
  await click('Show 23 lines');
  await click('Show 6 lines');
  await becomes(async () => {
    await file(page)
      .locator('nx-chunk:not(:has(.line))')
      .evaluateAll((chunks) => chunks[0]?.scrollIntoView());
    return file(page).locator('[data-side=new]').count();
  }, 100);
  await file(page).evaluate((element) => element.scrollIntoView());

  await click('Split');
  await becomes(
    () => file(page).locator('.line:has(code.del)').first().locator('code').allInnerTexts(),
    [BASE[9], FIRST[9]],
  );
  await page.getByRole('navigation', { name: 'Files' }).getByText('form.ts').click();
  expect(params()).toEqual({ view: 'split', file: 'src/ui/form.ts' });
  await click(/files viewed/, 'package-lock.json');
  await click('Show it');
  await becomes(added(page), expect.arrayContaining(['{"locked": 1}']));
});

it('comments by click and by drag, as drafts that go out with the verdict', async () => {
  const sandbox = await reviewed();
  const { page, field, click, sees, press, button } = await visit(sandbox, `/review/${id}`);
  await number(page, 10, 'old').click();
  await field('Comment on old line 10').fill('Why did this go?');
  await click('Save as draft');
  await page.getByText('Draft', { exact: true }).waitFor();
  await number(page, 11).hover();
  await page.mouse.down();
  await number(page, 12).hover();
  await page.mouse.up();
  await field('Comment on lines 11–12').fill('All three');
  await number(page, 13).click({ modifiers: ['Shift'] });
  await page.reload();
  await field('Comment on lines 11–13').press('Control+Enter');
  await button(/^Verdict\s*2/).waitFor();
  await click(`Comment on ${FILE}`);
  await field(`Comment on ${FILE}`).fill('On it all');
  await click('Send now');
  await sees('On the file');
  await click('Comment on the whole revision');
  await field('Comment on the whole revision').fill('Nearly');
  await click('Send now');
  await sees('On the revision');
  const placed = async () =>
    (await threads(sandbox))
      .map(({ side, line, endLine, state }) => `${side} ${line}-${endLine} ${state}`)
      .toSorted();
  expect(await placed()).toEqual([
    'new 11-13 draft',
    'new null-null published',
    'new null-null published',
    'old 10-10 draft',
  ]);

  await press('v');
  await page.getByLabel('Request changes').check();
  await field('A word on the whole').fill('Two things');
  await press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
  await press('v');
  await page.getByRole('radio', { checked: true }).press('Control+Enter');
  await sees('requested changes to revision 1');
  expect((await placed()).join()).not.toContain('draft');
  expect((await sandbox.show(id)).status).toBe('in-progress');
  await click('Verdict');
  await page.getByRole('radio', { name: /^Approve/ }).check();
  await click('Send the verdict');
  await becomes(() => nexus.reviewStatus(sandbox.context, { id }), { state: 'approved' });
});

it('suggests a change and applies it', async () => {
  const sandbox = await reviewed();
  const { page, field, click } = await visit(sandbox, `/review/${id}`);
  await number(page, 10).click();
  await click('Suggest a change');
  const editor = field('Comment on line 10');
  await editor.fill((await editor.inputValue()).replace('lookUp', 'find'));
  await click('Send now');
  await becomes(
    () => page.locator('.suggestion .small-diff > div').allInnerTexts(),
    [FIRST[9], FIRST[9]!.replace('lookUp', 'find')],
  );
  await click('Apply to the working tree');
  await becomes(() => readFileSync(join(sandbox.dir, FILE), 'utf8'), text(FIRST).replace('lookUp', 'find'));
});

it('does every action on a thread and a comment', async () => {
  const sandbox = await reviewed();
  const { page, field, click, sees } = await visit(sandbox, `/review/${id}`);
  const thread = async () => (await threads(sandbox))[0];
  await number(page, 10).waitFor();
  await comment(sandbox, FILE, 50);
  await sees('Line 50');
  await click('Actions for the comment by Ada', 'Edit');
  await field('Comment').fill('Why, really?');
  await click('Save');
  await click('Reply…');
  await field('Reply').fill('Because');
  await click('Send now');
  await becomes(thread, { comments: [{ text: 'Why, really?' }, { text: 'Because' }] });
  await page.locator('.comment', { hasText: 'Because' }).getByRole('button').click();
  await page.getByRole('option', { name: 'Remove' }).click();
  await click('Resolve');
  await click('Show the thread');
  await becomes(thread, { resolved: true, comments: [{}] });
  await click('Reopen');
  for (const [action, state] of Object.entries({
    'Mark as posted': 'posted',
    'Mark as not posted': 'published',
    Dismiss: 'dismissed',
    Restore: 'published',
  })) {
    await click('Actions for the thread', action);
    await becomes(thread, { state, resolved: false });
    await becomes(() => page.locator('.thread-head .chip').count(), state === 'published' ? 0 : 1);
  }
});

it('shows findings in place, and does every action on one', async () => {
  const sandbox = await reviewed();
  const report = `One problem.\n\n\`\`\`nexus-finding\ntitle: It can throw\nseverity: blocking\ncategory: correctness\nlocation: ${FILE}:10\nwhy: No guard.\neffect: A crash.\n\`\`\``;
  await nexus.submitReport(sandbox.as('Bob'), { id, report });
  const { page, field, click, button } = await visit(sandbox, `/review/${id}`);
  const findings = () => nexus.listFindings(sandbox.context, { id });
  const reopen = () => button('Reopen', page.locator('.overview')).click();
  await click('It can throw');
  await becomes(() => page.locator('nx-thread:focus').innerText(), expect.stringContaining('No guard.'));
  await click('Mark as fixed');
  await becomes(findings, [{ status: 'fixed' }]);
  await reopen();
  await click('Actions for the thread', 'Won’t fix');
  await field('Why not').fill('It cannot happen');
  await click('Decline it');
  await becomes(findings, [{ status: 'wontfix', reason: 'It cannot happen' }]);
  await reopen();
  await click('Actions for the thread', 'Make a task of it');
  await becomes(findings, [{ task: 'it-can-throw' }]);
});

it('compares any two revisions, with moved and outdated comments, and never swaps the code under a reader', async () => {
  const sandbox = await reviewed();
  await comment(sandbox, FILE, 10, { text: 'It moves' });
  await comment(sandbox, FILE, 80, { text: 'It goes' });
  const { page, click, sees, field, params } = await visit(sandbox, `/review/${id}`);
  await number(page, 11).click();
  await field('Comment on line 11').fill('Half typed');
  await revise(sandbox, { [FILE]: text(['// Second', ...FIRST.toSpliced(79, 1)]) });
  await sees('Revision 2 is newer');
  expect(await field('Comment on line 11').inputValue()).toBe('Half typed');
  await click('See what changed');
  await becomes(added(page), ['// Second']);
  await becomes(
    () => page.locator('nx-thread', { hasText: 'It moves' }).innerText(),
    expect.stringContaining('Line 11'),
  );
  expect(await page.locator('nx-thread', { hasText: 'It goes' }).innerText()).toMatch(
    /Outdated[^]*<script>window.ran/,
  );

  await revise(sandbox, { 'third.ts': '// Third\n' });
  await sees('Revision 3 is newer');
  await click(/^Compare to/, 'Revision 3');
  await becomes(added(page), ['// Second', '// Third']);
  await click(/^Compare from/, 'Revision 2');
  await becomes(added(page), ['// Third']);
  await click(/^Compare from/, 'Base');
  expect(params()).toEqual({ to: '3' });
  await click('Go there');
  expect(await field('Comment on line 11').inputValue()).toBe('Half typed');
});

it('is driven by keys, and its viewed marks reset when a file changes', async () => {
  const sandbox = await reviewed();
  await comment(sandbox, FILE, 80);
  const { page, press, field, sees, params, click } = await visit(sandbox, `/review/${id}`);
  const at = () =>
    page.evaluate(() => document.activeElement!.ariaLabel ?? document.activeElement!.localName);
  await sees('Why?');
  for (const [key, line] of [
    ['n', 'old line 10'],
    ['j', 'new line 10'],
    ['j', 'new line 11'],
    ['n', 'old line 80'],
    ['p', 'old line 10'],
    ['k', 'new line 9'],
  ]) {
    await press(key);
    await becomes(at, `Comment on ${line}`);
  }
  await press('c');
  await field('Comment on line 9').press('Escape');
  await becomes(at, 'Comment on new line 9');
  await press('N');
  await becomes(at, 'nx-thread');
  await press('c');
  await field('Reply').waitFor();
  await click('Cancel');
  await number(page, 9).focus();
  await press('m', 'r');
  await sees('1 of 2 files viewed');
  expect([params(), await file(page).locator('.line').count()]).toEqual([{ view: 'split' }, 0]);
  await press('r');
  await sees('2 of 2 files viewed');
  await page.getByLabel(`Viewed ${FILE}`).click();
  await number(page, 10).waitFor();
  await revise(sandbox, { 'src/ui/form.ts': 'changed\n' });
  await page.reload();
  await sees('0 of 2 files viewed');
});

it('draws a long diff only near the screen', async () => {
  const { page } = await visit(
    await reviewed({ 'a.ts': text(statements('a', 1500)), 'b.ts': text(statements('b', 1500)) }),
    `/review/${id}`,
  );
  await page.getByText('aValue1 =').waitFor();
  expect(await page.locator('.line').count()).toBeLessThan(300);
  await page.getByRole('navigation', { name: 'Files' }).getByText('form.ts').click();
  await becomes(added(page), expect.arrayContaining(statements('form', 3)));
  expect(await page.locator('.line').count()).toBeLessThan(600);
});

it('takes no verdict on other code that has come to have the same number', async () => {
  const sandbox = await reviewed();
  await revise(sandbox, { 'a.ts': '// Seen\n' });
  const { page, press, sees } = await visit(sandbox, `/review/${id}`);
  await sees('// Seen');
  await press('v');
  await nexus.undoTransaction(sandbox.context, {});
  await revise(sandbox, { 'a.ts': '// Unseen\n' });
  await sees('This is not the code that you were reading');
  await sees('// Unseen');
  expect(await page.getByRole('dialog').count()).toBe(0);
});
