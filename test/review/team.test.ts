import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import {
  changedLines,
  comment,
  failure,
  id,
  revise,
  sharedHistory,
  statements,
  text,
  threads,
} from '../support/reviewing.ts';
import { project } from '../support/sandbox.ts';
import { remote, sync } from '../support/team.ts';

const base = statements('base', 40);
const mine = base.with(19, 'const changed = byTheAuthor(20);');

async function team() {
  const host = remote();
  const ada = await host.join('Ada');
  ada.commit('Code', { 'a.js': text(base) });
  await ada.create('Login');
  ada.git('push', '--quiet');
  ada.git('checkout', '--quiet', '-b', 'work');
  return { host, ada, bob: await host.join('Bob') };
}

it('holds a whole review in two clones, with the CLI and plain git, and it reads the same after the branch is gone', async () => {
  const { host, ada, bob } = await team();
  ada.commit('Fix it\n\nCloses: login', { 'a.js': text(mine) });
  ada.json('review', 'start', id);
  ada.git('push', '--quiet', '-u', 'origin', 'work');

  bob.git('pull', '--quiet');
  expect(bob.run(['status']).stdout).toContain('waiting\tlogin\twaiting\t1\t0\treview');
  const thread = bob.json(
    'review',
    'comment',
    'add',
    id,
    '--file',
    'a.js',
    '--line',
    '20-21',
    '--body',
    'Name it.',
    '--draft',
  ).id;
  bob.json('review', 'comment', 'add', id, '--file', 'a.js', '--line', '5', '--suggest', 'simpler();');
  bob.json('review', 'verdict', id, 'request-changes');
  bob.commit('Upstream', { 'a.js': text(['upstream();', ...base]) });
  bob.git('push', '--quiet');

  ada.git('pull', '--quiet', '--rebase', 'origin', 'main');
  expect(ada.json('show', id).status).toBe('in-progress');
  const listed = ada.json('review', 'comment', 'list');
  expect(listed[1]).toMatchObject({
    id: thread,
    file: 'a.js',
    line: 20,
    endLine: 21,
    side: 'new',
    anchor: 'exact',
    resolved: false,
    comments: [{ author: 'Bob', text: 'Name it.' }],
  });
  ada.json('review', 'comment', 'apply', listed[0].id);
  ada.git('commit', '--quiet', '--all', '--amend', '--no-edit');
  ada.json('review', 'comment', 'reply', thread, '-m', 'It is named.');
  expect(ada.json('review', 'start')).toMatchObject({ status: 'in-review', revision: { number: 2 } });
  ada.git('push', '--quiet', '--force');

  bob.git('pull', '--quiet');
  const readings = (clone) =>
    [
      ['diff', id, '--to', '1'],
      ['diff', id],
      ['diff', id, '--from', '1'],
      ['comment', 'list', id],
    ].map((args) => clone.json('review', ...args));
  expect(await changedLines(bob, { from: 1 })).toEqual({ 'a.js': [`-${base[4]}`, '+simpler();'] });
  bob.json('review', 'comment', 'resolve', id, thread);
  bob.json('review', 'verdict', id, 'approve');
  const read = readings(bob);
  expect(read[3]).toMatchObject([
    { anchor: 'outdated' },
    { line: 21, endLine: 22, anchor: 'moved', resolved: true },
  ]);
  bob.git('push', '--quiet');

  ada.git('pull', '--quiet');
  expect(ada.json('status').waiting).toMatchObject([{ id, state: 'approved' }]);
  expect(ada.git('log', '-1', '--notes=nexus')).toContain('Approved-by: Bob (login)');
  const reviewed = ada.git('rev-parse', 'HEAD');
  ada.git('checkout', '--quiet', 'main');
  ada.git('pull', '--quiet');
  ada.git('merge', '--quiet', '--squash', 'work');
  ada.git('commit', '--quiet', '--no-edit');
  ada.git('push', '--quiet', 'origin', 'main', ':work');
  expect(ada.git('log', '-1', '--notes=nexus')).toContain(
    `Approved-by: Bob (login, as ${reviewed.slice(0, 12)})`,
  );
  ada.git('branch', '--quiet', '-D', 'work');
  for (const clone of [ada, host.bare]) {
    clone.git('reflog', 'expire', '--expire=now', '--all');
    clone.git('gc', '--quiet', '--prune=now');
  }

  const fresh = host.clone('Cy', '--depth', '1');
  await nexus.initialize(fresh.context, {});
  expect(fresh.exec('git', ['cat-file', '-e', reviewed]).status).toBe(1);
  for (const clone of [ada, fresh])
    expect([clone.json('show', id).status, readings(clone)]).toEqual(['done', read]);
});

it('keeps the revisions, reports and checks that two clones make at once', async () => {
  const { ada, bob } = await team();
  bob.git('checkout', '--quiet', '-b', 'other');
  for (const [name, clone] of Object.entries({ ada, bob })) {
    await revise(clone, { [`${name}.js`]: `${name}();\n` });
    await comment(clone, `${name}.js`, 1);
    await nexus.submitReport(clone.context, {
      id,
      report: `\`\`\`nexus-finding\ntitle: By ${name}\nseverity: nit\ncategory: style\nwhy: So.\n\`\`\``,
    });
    await nexus.addCheck(clone.context, { id, text: `By ${name}` });
  }
  await nexus.setFindingStatus(bob.context, { id, finding: 'f-1', status: 'fixed' });
  await nexus.markCheck(bob.context, { id, check: 'c-1', status: 'passed' });
  await sync(ada, bob, ada);

  expect(ada.tree()).toBe(bob.tree());
  for (const clone of [ada, bob]) {
    expect([await changedLines(clone, { to: 1 }), await changedLines(clone, { to: 2 })]).toEqual([
      { 'ada.js': ['+ada();'] },
      { 'bob.js': ['+bob();'] },
    ]);
    expect(await threads(clone)).toHaveLength(2);
    expect(await nexus.listFindings(clone.context, { id })).toMatchObject([
      { id: 'primary/f-1', title: 'By ada', status: 'open' },
      { id: expect.stringMatching(/^primary-\w{4}\/f-1$/), title: 'By bob', status: 'fixed' },
    ]);
    expect(await nexus.listChecks(clone.context, { id })).toMatchObject([
      { id: 'c-1', status: 'pending' },
      { id: 'c-2', text: 'By bob', status: 'passed' },
    ]);
    expect((await nexus.doctor(clone.context, {})).ok).toBe(true);
  }
});

it('makes one revision of a change that two clones record at once', async () => {
  const { ada, bob } = await team();
  ada.commit('Work', { 'a.js': text(mine) });
  ada.git('push', '--quiet', 'origin', 'work');
  bob.git('pull', '--quiet');
  await nexus.startReview(ada.context, { id });
  await nexus.startReview(bob.context, { id, head: 'origin/work' });
  await sync(ada, bob);
  expect((await nexus.reviewStatus(bob.context, { id })).revisions).toHaveLength(1);
});

it('exports and imports reviews and attachments whole', async () => {
  const { ada } = await team();
  await revise(ada, { 'a.js': text(mine), 'logo.bin': Buffer.from([0, 255]) });
  await comment(ada, 'a.js', 20);
  await comment(ada, 'a.js', 21, { draft: true });
  await nexus.addAttachments(ada.context, { id, sources: ['logo.bin'] });
  await revise(ada, { 'a.js': text(['first();', ...mine]) }, { private: true });
  const exported = ada.run(['export', 'nexus', '--private']).stdout;

  const empty = await project();
  empty.json('import', 'nexus', empty.write('../all.jsonl', exported));
  expect(empty.run(['export', 'nexus', '--private']).stdout).toBe(exported);
  for (const args of [
    ['review', 'diff', id],
    ['review', 'list'],
    ['attachment', 'get', id, 'logo.bin'],
  ])
    expect(empty.json(...args)).toEqual(ada.json(...args));
});

it('never records the branch of another task, or one that is behind', async () => {
  const { ada, bob } = await team();
  ada.git('push', '--quiet', 'origin', `${ada.commit('First', { 'a.js': text(mine) })}:refs/heads/work`);
  await revise(ada, { 'b.js': 'second\n' });
  await sync(ada);
  bob.git('pull', '--quiet');
  bob.git('fetch', '--quiet', ada.dir, 'work');
  bob.git('checkout', '--quiet', '-b', 'own');
  await bob.create('Own', { private: true });
  await nexus.startTasks(bob.context, { id: 'own' });
  bob.commit('Secret', { 'secret.js': 'secret\n' });
  expect(await failure(nexus.startReview(bob.context, { id }))).toBe(
    'outdated: work is behind revision 1, which Ada recorded',
  );
  expect(sharedHistory(bob)).not.toContain('secret');
});

it('keeps the order of revisions when a clone records an old one again', async () => {
  const { ada, bob } = await team();
  await revise(ada, { 'a.js': text(mine) });
  ada.git('push', '--quiet', '--no-verify', 'origin', 'work');
  const { revision } = await revise(ada, { 'b.js': 'newer\n' });
  bob.git('pull', '--quiet');
  await nexus.startReview(bob.context, { id, head: 'origin/work' });
  await nexus.giveVerdict(bob.context, { id, verdict: 'approve' });
  await sync(bob, ada);
  expect(await nexus.reviewStatus(ada.context, { id })).toMatchObject({
    state: 'waiting',
    revision: { id: revision.id },
  });
});

it('keeps both files that two clones attach at one path, each as its own check’s evidence', async () => {
  const { ada, bob } = await team();
  for (const [name, clone] of Object.entries({ ada, bob })) {
    await nexus.addCheck(clone.context, { id, text: name });
    await nexus.markCheckWithEvidence(clone.context, {
      id,
      check: 'c-1',
      status: 'passed',
      evidence: [clone.write('../test.log', name)],
    });
  }
  await sync(bob, ada);
  const evidence = async () => {
    const paths = (await nexus.listChecks(ada.context, { id })).flatMap((check) => check.evidence);
    return Promise.all(
      paths.map(async (path) => (await nexus.getAttachment(ada.context, { id, path })).content.toString()),
    );
  };
  expect(await evidence()).toEqual(['ada', 'bob']);
  await nexus.removeAttachments(ada.context, { id, paths: ['verify/c-1/test.log'] });
  expect(await evidence()).toEqual(['ada']);
});

it('keeps files with their task when an export goes through a private clone, or holds a private review', async () => {
  const { ada } = await team();
  await revise(ada, { 'a.js': text(mine) });
  await ada.create('Hidden', { private: true });
  await nexus.startReview(ada.context, { id: 'hidden', head: 'work' });
  const other = await project();
  await nexus.configure(other.context, { key: 'private', value: 'true' });
  other.json(
    'import',
    'nexus',
    other.write('../all.jsonl', ada.run(['export', 'nexus', '--private']).stdout),
  );
  await nexus.publishTasks(other.context, { id });
  expect([other.json('review', 'list').length, other.json('doctor').ok]).toEqual([2, true]);

  await revise(ada, { 'b.js': 'more\n' });
  other.json('import', 'nexus', other.write('../all.jsonl', ada.run(['export', 'nexus']).stdout));
  expect(await changedLines(other, { from: 1 })).toEqual({ 'b.js': ['+more'] });
});
