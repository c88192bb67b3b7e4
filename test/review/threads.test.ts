import { readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import {
  changedLines,
  comment,
  failure,
  id,
  onBranch,
  places,
  rebaseOnto,
  revise,
  sharedHistory,
  statements,
  text,
  threads,
} from '../support/reviewing.ts';
import { scratchFolder } from '../support/sandbox.ts';

const base = statements('base', 40);
const mine = base.with(19, 'const changed = byTheAuthor(20);');

async function inReview() {
  const repo = await onBranch({ 'a.js': text(base), 'b.js': text(statements('other', 10)) });
  await revise(repo, { 'a.js': text(mine), 'keep.js': 'keep\n' });
  return repo;
}

describe('a comment', () => {
  it('follows inserted lines and a rename, is outdated once rewritten, and is still listed when its file leaves', async () => {
    const repo = await inReview();
    await comment(repo, 'a.js', 20);
    expect(await places(repo)).toEqual(['a.js:20 exact']);
    await revise(repo, { 'a.js': text(['one();', 'two();', ...mine]) });
    expect(await places(repo)).toEqual(['a.js:22 moved']);
    repo.git('mv', 'a.js', 'c.js');
    await revise(repo);
    expect(await places(repo)).toEqual(['c.js:22 moved']);

    await revise(repo, { 'c.js': text(['one();', 'two();', ...mine.with(19, 'rewritten();')]) });
    const original = { revision: 1, file: 'a.js', line: 20, code: [mine[19]] };
    expect(await threads(repo)).toMatchObject([{ file: 'c.js', line: null, anchor: 'outdated', original }]);
    expect(repo.run(['review', 'diff', id]).stdout).toContain(`20 │ ${mine[19]}`);
    repo.git('rm', '--quiet', 'c.js');
    await revise(repo, { 'a.js': text(base) });
    expect(await threads(repo)).toMatchObject([{ file: 'a.js', anchor: 'outdated', original }]);
    expect(await nexus.listThreads(repo.context, { id, revision: 2 })).toMatchObject([{ line: 22 }]);
  });

  it('follows a block to another file, re-indented, and on both sides through a rebase', async () => {
    const repo = await inReview();
    await comment(repo, 'a.js', 19, { endLine: 21 });
    await comment(repo, 'a.js', 20, { side: 'old' });
    await comment(repo, 'a.js', 35);
    rebaseOnto(repo, { 'a.js': text(['upstream();', ...base]) });
    const block = mine.slice(17, 23).map((line) => `    ${line}`);
    await revise(repo, {
      'a.js': text(['upstream();', ...mine.toSpliced(17, 6)]),
      'b.js': text([...statements('other', 10), ...block]),
    });
    expect(await places(repo)).toEqual(['a.js:21 moved', 'a.js:30 moved', 'b.js:12-14 moved']);
  });

  it('does not jump to a line that another file had all along', async () => {
    const repo = await onBranch({ 'a.js': text(base), 'twin.js': text(mine) });
    await revise(repo, { 'a.js': text(mine), 'twin.js': text([...mine, 'one();']) });
    await comment(repo, 'a.js', 20);
    await revise(repo, { 'a.js': text(mine.toSpliced(17, 6)), 'twin.js': text([...mine, 'two();']) });
    expect(await places(repo)).toEqual(['a.js:null outdated']);
  });

  it('on a range grows with it, and is outdated when part of it goes', async () => {
    const repo = await inReview();
    await comment(repo, 'a.js', 18, { endLine: 21 });
    await revise(repo, { 'a.js': text(mine.toSpliced(19, 0, 'inside();')) });
    expect(await places(repo)).toEqual(['a.js:18-22 moved']);
    await revise(repo, { 'a.js': text(mine.toSpliced(18, 1)) });
    expect(await places(repo)).toEqual(['a.js:null outdated']);
  });

  it('may be on a file or on the revision, and be named from a folder', async () => {
    const repo = await inReview();
    await comment(repo, null, null);
    await nexus.addComment(repo.at('deep/folder').context, { id, file: '../../a.js', text: 'Split it' });
    repo.git('mv', 'a.js', 'c.js');
    await revise(repo);
    expect(await places(repo)).toEqual(['null:null exact', 'c.js:null moved']);
  });

  it('is refused outside the revision, with the cause', async () => {
    const repo = await inReview();
    const tip = repo.tip();
    const cases = [
      ['b.js', 1, {}, 'b.js is not among the files that revision 1 changes'],
      ['../../etc/passwd', 1, {}, 'is not among the files'],
      ['a.js', 41, {}, 'a.js has no line 41 on the new side of revision 1: it has 40'],
      ['a.js', 0, {}, 'has no line 0'],
      ['a.js', 5, { endLine: 3 }, 'runs backward'],
      ['keep.js', 1, { side: 'old' }, 'adds keep.js, so it has no old side'],
      [null, 3, {}, 'a line needs its file'],
      ['a.js', 1, { revision: 2 }, 'has no revision 2'],
      ['a.js', 1, { text: ' ' }, 'the comment is empty'],
      ['a.js', 1, { text: 'x'.repeat(70_000) }, 'the limit is 65536'],
      ['a.js', null, { suggestion: 'x' }, 'a suggestion needs lines'],
    ];
    for (const [file, line, more, message] of cases)
      expect(await failure(comment(repo, file, line, more))).toContain(message);
    expect(repo.tip()).toBe(tip);
  });
});

describe('a thread', () => {
  it('takes replies, edits by their authors alone, and resolving', async () => {
    const repo = await inReview();
    const bob = repo.as('Bob');
    const thread = (await comment(repo, 'a.js', 20)).id.slice(0, 4);
    const reply = (await nexus.replyToThread(bob, { id, thread, text: 'Because.', resolve: true }))
      .comments[1].id;
    expect(await failure(nexus.editComment(bob, { id, thread, text: 'Mine now' }))).toBe(
      'not_yours: that comment is Ada’s',
    );
    await nexus.editComment(bob, { id, thread: reply, text: 'For speed.' });
    expect(await threads(repo)).toMatchObject([
      {
        resolved: true,
        comments: [
          { author: 'Ada', text: 'Why?' },
          { author: 'Bob', text: 'For speed.', edited: true },
        ],
      },
    ]);
    expect(await nexus.listThreads(bob, { id, open: true })).toEqual([]);

    await nexus.reopenThread(repo.context, { id, thread });
    await nexus.removeComment(repo.context, { id, thread });
    expect(await threads(repo)).toMatchObject([{ line: 20, resolved: false, comments: [{ author: 'Bob' }] }]);
    expect((await nexus.dismissThread(bob, { id, thread })).state).toBe('dismissed');
    expect((await nexus.reviewStatus(bob, { id })).openThreads).toBe(0);
    expect(await failure(nexus.markPosted(bob, { id, thread }))).toContain('is dismissed');
    await nexus.restoreThread(bob, { id, thread });
    expect((await nexus.markPosted(bob, { id, thread })).state).toBe('posted');
    expect((await nexus.unmarkPosted(bob, { id, thread })).state).toBe('published');
  });

  it('keeps its order when a clock is years behind', async () => {
    const repo = await inReview();
    const thread = (await comment(repo, 'a.js', 20)).id;
    repo.time -= 5 * 365 * 86_400_000;
    await nexus.replyToThread(repo.context, { id, thread, text: 'Later' });
    await revise(repo, { 'keep.js': 'later\n' });
    expect((await threads(repo))[0].comments.map((one) => one.text)).toEqual(['Why?', 'Later']);
    expect((await nexus.reviewStatus(repo.context, { id })).revision.head).toBe(
      repo.git('rev-parse', 'HEAD'),
    );
  });

  it('in draft is its author’s alone, and stays in the clone until their verdict', async () => {
    const repo = await inReview();
    const open = (await comment(repo, 'a.js', 1)).id;
    const draft = (await comment(repo, 'a.js', 20, { text: 'Rough words', draft: true })).id;
    const dropped = (await comment(repo, 'a.js', 30, { text: 'Never mind', draft: true })).id;
    await nexus.editComment(repo.context, { id, thread: draft, text: 'Kind words' });
    await nexus.replyToThread(repo.context, { id, thread: draft, text: 'More words' });
    await nexus.replyToThread(repo.context, { id, thread: open, text: 'Last words', draft: true });
    await nexus.dismissThread(repo.context, { id, thread: dropped });
    expect(sharedHistory(repo)).not.toMatch(/words|Never/);
    expect(await nexus.listThreads(repo.as('Bob'), { id })).toHaveLength(1);
    expect((await nexus.giveVerdict(repo.as('Bob'), { id, verdict: 'approve' })).published).toBe(0);

    expect((await nexus.giveVerdict(repo.context, { id, verdict: 'comment' })).published).toBe(3);
    const seen = await nexus.listThreads(repo.as('Bob'), { id });
    expect(seen.map(({ comments }) => comments.map((one) => one.text))).toEqual([
      ['Why?', 'Last words'],
      ['Kind words', 'More words'],
    ]);
    expect(sharedHistory(repo)).not.toMatch(/Rough|Never/);
    await nexus.undoTransaction(repo.context, {});
    expect((await nexus.reviewStatus(repo.context, { id })).drafts).toBe(4);
  });
});

it('keeps a viewed mark through a rebase, and drops it when the author changes the file', async () => {
  const repo = await inReview();
  const tip = repo.tip();
  const viewed = async (context = repo.context) =>
    (await nexus.reviewDiff(context, { id, stat: true })).files
      .filter((file) => file.viewed)
      .map(({ path }) => path);
  await nexus.markViewed(repo.context, { id, all: true });
  expect([await viewed(), await viewed(repo.as('Bob')), repo.tip()]).toEqual([['a.js', 'keep.js'], [], tip]);
  rebaseOnto(repo, { 'a.js': text(['upstream();', ...base]) });
  await revise(repo, { 'keep.js': 'changed\n' });
  expect(await viewed()).toEqual(['a.js']);
  await nexus.markViewed(repo.context, { id, files: ['a.js'], viewed: false });
  expect(await viewed()).toEqual([]);
});

describe('a suggestion', () => {
  const read = (repo, path) => readFileSync(join(repo.dir, path), 'latin1');

  it('is applied where its lines are now, with the file’s indentation, line ends, bytes and mode', async () => {
    const repo = await inReview();
    const thread = (await comment(repo, 'a.js', 20, { endLine: 21, suggestion: 'if (é) {\n  better();\n}' }))
      .id;
    const onDisk = (lines) => ['// caf\xe9', ...lines].map((line) => `\t${line}\r\n`).join('');
    rmSync(join(repo.dir, 'a.js'));
    repo.write('a.js', Buffer.from(onDisk(mine), 'latin1'), 0o755);
    expect(await nexus.applySuggestion(repo.context, { id, thread })).toMatchObject({
      file: 'a.js',
      line: 21,
      changed: true,
    });
    expect(read(repo, 'a.js')).toBe(onDisk(mine.toSpliced(19, 2, 'if (\xc3\xa9) {', '  better();', '}')));
    expect([statSync(join(repo.dir, 'a.js')).mode & 0o777, repo.git('diff', '--cached')]).toEqual([
      0o755,
      '',
    ]);
    expect(await failure(nexus.applySuggestion(repo.context, { id, thread }))).toMatch(/^outdated/);
  });

  it('may remove lines or add to them, once', async () => {
    const repo = await inReview();
    const removal = (await comment(repo, 'a.js', 1, { suggestion: '' })).id;
    const addition = (
      await comment(repo, 'a.js', 20, {
        text: `Check first:\n\`\`\`suggestion\ncheck();\n${mine[19]}\n\`\`\``,
      })
    ).id;
    for (const thread of [removal, addition, addition])
      await nexus.applySuggestion(repo.context, { id, thread });
    expect(read(repo, 'a.js')).toBe(text(mine.toSpliced(19, 0, 'check();').slice(1)));
  });

  it('is never written through a link', async () => {
    const repo = await onBranch({ 'src/a.js': text(base) });
    await revise(repo, { 'src/a.js': text(mine) });
    const thread = (await comment(repo, 'src/a.js', 20, { suggestion: 'evil();' })).id;
    const outside = repo.at(scratchFolder());
    outside.write('a.js', text(mine));
    rmSync(join(repo.dir, 'src'), { recursive: true });
    symlinkSync(outside.dir, join(repo.dir, 'src'));
    expect(await failure(nexus.applySuggestion(repo.context, { id, thread }))).toMatch(/^unsafe_path/);
    expect(read(outside, 'a.js')).toBe(text(mine));
  });
});

describe('a verdict', () => {
  const standing = async (context) => {
    const { status, state, next } = await nexus.reviewStatus(context, { id });
    return `${status} ${state} ${next}`;
  };

  it('drives the task, and says whose turn it is', async () => {
    const repo = await inReview();
    const [ada, bob] = [repo.context, repo.as('Bob')];
    expect([await standing(ada), await standing(bob)]).toEqual([
      'in-review waiting null',
      'in-review waiting review',
    ]);
    expect((await nexus.overview(bob, {})).waiting).toMatchObject([{ id, next: 'review' }]);

    const thread = (await nexus.addComment(bob, { id, text: 'Why?' })).id;
    await nexus.giveVerdict(bob, { id, verdict: 'request-changes' });
    expect([await standing(ada), await standing(bob)]).toEqual([
      'in-progress changes-requested revise',
      'in-progress changes-requested null',
    ]);
    await nexus.replyToThread(ada, { id, thread, text: 'Because.' });
    expect(await standing(bob)).toBe('in-progress changes-requested reply');
    await revise(repo, { 'keep.js': 'better\n' });
    expect(await standing(bob)).toBe('in-review waiting review');

    await nexus.giveVerdict(bob, { id, verdict: 'approve' });
    await nexus.giveVerdict(bob, { id, verdict: 'comment', text: 'One more thought.' });
    await nexus.resolveThread(bob, { id, thread });
    expect([await standing(ada), await standing(bob)]).toEqual([
      'in-review approved merge',
      'in-review approved null',
    ]);
    await nexus.finishTasks(ada, { id });
    await nexus.giveVerdict(bob, { id, verdict: 'request-changes' });
    expect([(await repo.show(id)).status, await nexus.listReviews(ada, {})]).toEqual(['done', []]);
    expect(await nexus.listReviews(ada, { all: true })).toHaveLength(1);
  });

  it('outlives a rebase and a rewording, in the commits’ notes too, but not a change', async () => {
    const repo = await inReview();
    const note = () => repo.exec('git', ['notes', '--ref=nexus', 'show']).stdout;
    await nexus.giveVerdict(repo.as('Bob'), { id, verdict: 'approve' });
    expect(note()).toBe('Approved-by: Bob (login)\n');

    rebaseOnto(repo, { 'a.js': text(['upstream();', ...base]) });
    expect(await nexus.startReview(repo.context, { id })).toMatchObject({ changed: true, state: 'approved' });
    repo.git('commit', '--quiet', '--amend', '-m', 'Better words');
    expect(await nexus.startReview(repo.context, { id })).toMatchObject({
      changed: false,
      state: 'approved',
    });
    expect(note()).toBe('Approved-by: Bob (login)\n');

    expect(await revise(repo, { 'keep.js': 'keep \n' })).toMatchObject({
      state: 'waiting',
      verdicts: [{ author: 'Bob', stale: true }],
    });
    expect(note()).toBe('');
  });

  it('goes stale when a rebase hides the same line being put elsewhere', async () => {
    const repo = await onBranch({ 'a.js': text(base) });
    await revise(repo, { 'a.js': text(base.toSpliced(5, 0, 'allow();')) });
    await nexus.giveVerdict(repo.as('Bob'), { id, verdict: 'approve' });
    rebaseOnto(
      repo,
      { 'a.js': text(['upstream();', ...base]) },
      { 'a.js': text(['upstream();', ...base.toSpliced(30, 0, 'allow();')]) },
    );
    expect((await revise(repo)).state).toBe('waiting');
  });
});

describe('an approval', () => {
  const lines = statements('line', 12);
  const approved = async (files, change) => {
    const repo = await onBranch(files);
    change(repo);
    await revise(repo);
    await nexus.giveVerdict(repo.as('Bob'), { id, verdict: 'approve' });
    return repo;
  };

  it('goes stale when a rename becomes a copy, or takes another source', async () => {
    const repo = await approved({ safe: text(lines), evil: text(statements('evil', 12)) }, (one) =>
      one.git('mv', 'safe', 'new'),
    );
    expect(await revise(repo, { safe: text(lines) })).toMatchObject({ changed: true, state: 'waiting' });
    expect(Object.keys(await changedLines(repo, { from: 1 }))).toEqual(['safe']);
    repo.git('mv', '--force', 'evil', 'new');
    expect((await revise(repo)).state).toBe('waiting');
    expect(Object.keys(await changedLines(repo, { from: 1 }))).toEqual(['evil', 'new', 'safe']);
  });

  it.each([
    [
      'keeps a line that it had removed',
      lines.toSpliced(5, 1),
      lines.with(5, 'backdoor();'),
      lines.with(5, 'backdoor();').with(0, 'x();'),
    ],
    [
      'puts back a line of a block that the base removed',
      lines.with(5, 'mine();'),
      lines.toSpliced(4, 3),
      lines.toSpliced(4, 3, 'mine();'),
    ],
    [
      'chooses an order',
      lines.toSpliced(5, 0, 'lock();'),
      lines.toSpliced(5, 0, 'write();'),
      lines.toSpliced(5, 0, 'write();', 'lock();'),
    ],
  ])('goes stale when the author, in a conflict, %s', async (_, ours, theirs, settled) => {
    const repo = await approved({ 'a.js': text(lines) }, (one) => one.write('a.js', text(ours)));
    rebaseOnto(repo, { 'a.js': text(theirs) }, { 'a.js': text(settled) });
    expect((await revise(repo)).state).toBe('waiting');
    expect((await nexus.reviewDiff(repo.context, { id, from: 1 })).files).toMatchObject([
      { conflicted: true },
    ]);
  });

  it('goes stale when --base hides a commit under the change', async () => {
    const repo = await approved({ 'a.js': 'a\n' }, (one) => one.write('a.js', 'b\n'));
    repo.git('reset', '--quiet', '--hard', 'main');
    repo.commit('Unseen', { 'unseen.js': 'evil\n' });
    expect((await revise(repo, { 'a.js': 'b\n' }, { base: 'HEAD~1' })).state).toBe('waiting');
  });

  it('holds when the base takes in part of the change, and when the approved code comes back', async () => {
    const repo = await approved({ 'a.js': 'a\n' }, (one) => [
      one.write('a.js', 'b\n'),
      one.write('new.js', 'new\n'),
    ]);
    rebaseOnto(repo, { 'a.js': 'b\n' });
    expect((await revise(repo)).state).toBe('approved');
    expect((await revise(repo, { 'new.js': 'other\n' })).state).toBe('waiting');
    expect((await revise(repo, { 'new.js': 'new\n' })).state).toBe('approved');
  });

  it('is not disturbed by private work that is given up, nor the task by a private verdict', async () => {
    const repo = await approved({ 'a.js': 'a\n' }, (one) => one.write('a.js', 'b\n'));
    const tip = repo.tip();
    repo.write('a.js', 'a try\n');
    await nexus.startReview(repo.context, { id, uncommitted: true });
    expect(await nexus.giveVerdict(repo.context, { id, verdict: 'request-changes' })).toMatchObject({
      private: true,
      status: 'in-review',
    });
    repo.git('checkout', '--quiet', '.');
    expect(await nexus.startReview(repo.context, { id })).toMatchObject({
      changed: false,
      state: 'approved',
      revision: { number: 1 },
    });
    expect(repo.tip()).toBe(tip);
  });
});
