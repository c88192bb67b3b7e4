import { chmodSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import {
  changedLines,
  failure,
  id,
  onBranch,
  rebaseOnto,
  revise,
  sharedHistory,
  statements,
  text,
} from '../support/reviewing.ts';

const base = statements('base', 30);

describe('review start', () => {
  it('records the change against its merge base, and nothing when it is unchanged', async () => {
    const repo = await onBranch({ 'a.js': text(base) });
    const first = await revise(repo, { 'a.js': text(base.with(4, 'five();')) });
    expect(first).toMatchObject({
      changed: true,
      status: 'in-review',
      revision: { number: 1, onto: 'main', branch: 'work', files: 1, added: 1, removed: 1 },
    });

    repo.git('checkout', '--quiet', 'main');
    repo.commit('Upstream', { 'b.js': 'b\n' });
    const tip = repo.tip();
    // From another branch, the task's own is still the one that is recorded.
    expect(await nexus.startReview(repo.context, { id })).toMatchObject({ changed: false });
    expect(repo.tip()).toBe(tip);
    expect(await changedLines(repo)).toEqual({ 'a.js': [`-${base[4]}`, '+five();'] });
  });

  it('takes origin/HEAD before main, and main before master', async () => {
    const repo = await onBranch({ 'a.js': 'a\n' });
    const commits = ['one', 'two', 'three'].map((name) => repo.commit(name, { [name]: name }));
    const onto = async () => (await nexus.startReview(repo.context, { id })).revision.onto;
    repo.git('branch', 'master', commits[0]);
    expect(await onto()).toBe('main');
    repo.git('branch', '-D', 'main');
    expect(await onto()).toBe('master');
    repo.git('update-ref', 'refs/remotes/origin/develop', commits[1]);
    repo.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/develop');
    expect(await onto()).toBe('origin/develop');
    expect(Object.keys(await changedLines(repo))).toEqual(['three']);
  });

  it('keeps uncommitted work in the clone, and leaves the checkout, the index and the objects alone', async () => {
    const repo = await onBranch({ 'staged.js': 'a\n', 'unstaged.js': 'b\n', '.gitignore': 'ignored\n' });
    repo.git('add', repo.write('staged.js', 'staged secret\n'));
    for (const name of ['unstaged.js', 'sub/untracked.js', 'ignored']) repo.write(name, `${name} secret\n`);
    const state = () => [repo.git('status', '--porcelain'), readFileSync(join(repo.dir, '.git/index'))];
    const before = state();

    const started = await nexus.startReview(repo.at('sub').context, { id, uncommitted: true });
    expect(started).toMatchObject({ status: 'in-review', revision: { private: true, uncommitted: true } });
    expect(state()).toEqual(before);
    expect(repo.exec('git', ['cat-file', '-e', repo.git('hash-object', 'unstaged.js')]).status).toBe(1);
    await nexus.addComment(repo.context, { id, file: 'unstaged.js', line: 1, text: 'A secret remark' });
    await nexus.giveVerdict(repo.context, { id, verdict: 'comment', text: 'A secret verdict' });
    expect(sharedHistory(repo)).not.toMatch(/secret|unstaged/);

    repo.git('reset', '--quiet', '--hard');
    repo.git('clean', '--quiet', '-fd');
    repo.git('gc', '--quiet', '--prune=now');
    expect(Object.keys(await changedLines(repo))).toEqual(['staged.js', 'sub/untracked.js', 'unstaged.js']);
    await revise(repo, { 'staged.js': 'public\n' });
    expect(sharedHistory(repo)).not.toMatch(/secret|unstaged/);
    expect(repo.run(['export', 'nexus']).stdout).not.toMatch(/secret/);
    expect((await nexus.doctor(repo.context, {})).ok).toBe(true);
  });

  it('keeps the review of a private task in the clone when the task is published', async () => {
    const repo = await onBranch({ 'a.js': 'a\n' });
    await repo.create('Hidden', { private: true });
    await revise(repo, { 'a.js': 'secret code\n' }, { id: 'hidden' });
    await nexus.addComment(repo.context, { id: 'hidden', file: 'a.js', line: 1, text: 'secret remark' });
    await nexus.publishTasks(repo.context, { id: 'hidden' });
    expect(sharedHistory(repo)).not.toContain('secret');
    expect(await nexus.listThreads(repo.context, { id: 'hidden' })).toMatchObject([
      { private: true, line: 1 },
    ]);
    rmSync(join(repo.dir, '.git/nexus/index'), { recursive: true });
    expect(await nexus.listReviews(repo.context, {})).toMatchObject([{ id: 'hidden', openThreads: 1 }]);
  });

  it('refuses an empty change and an unknown base, and stores nothing', async () => {
    const repo = await onBranch({ 'a.js': 'a\n' });
    const tip = repo.tip();
    const start = (options) => failure(nexus.startReview(repo.context, { id, ...options }));
    expect(await start({})).toBe(
      'empty_change: there is nothing to review: work changes no file against main',
    );
    expect(await start({ uncommitted: true })).toMatch(/^empty_change/);
    expect(await start({ base: 'nowhere' })).toBe(
      "unknown_revision: the base 'nowhere' is not a branch, a tag or a commit",
    );
    expect(await start({ base: '--output=x' })).toMatch(/^unknown_revision/);
    expect(await failure(nexus.reviewDiff(repo.context, { id }))).toBe(
      'no_revision: login has no revision to review',
    );
    expect(repo.tip()).toBe(tip);
  });

  it('stays on the branch that it was stacked on, until that lands', async () => {
    const repo = await onBranch({ 'a.js': 'a\n' });
    repo.git('branch', 'lower', repo.commit('Lower', { 'lower.js': 'lower\n' }));
    await revise(repo, { 'upper.js': 'one\n' }, { base: 'lower' });
    expect((await revise(repo, { 'upper.js': 'two\n' })).revision).toMatchObject({ onto: 'lower', files: 1 });
    repo.git('branch', '--force', 'main', 'lower');
    expect((await revise(repo, { 'upper.js': 'three\n' })).revision).toMatchObject({
      onto: 'main',
      files: 1,
    });
  });

  it('works in a SHA-256 repository, and can be undone', async () => {
    const repo = await onBranch({ 'a.js': 'a\n' }, '--object-format=sha256');
    await revise(repo, { 'a.js': 'b\n' });
    await revise(repo, { 'a.js': 'c\n' }, { private: true });
    expect(await changedLines(repo, { from: 1 })).toEqual({ 'a.js': ['-b', '+c'] });
    await nexus.undoTransaction(repo.context, {});
    expect((await nexus.reviewStatus(repo.context, { id })).revisions).toHaveLength(1);
    await nexus.undoTransaction(repo.context, {});
    expect(await repo.show(id)).toMatchObject({ status: 'todo', review: null });
  });
});

describe('review diff', () => {
  const ODD = [
    'with space.txt',
    'quo"te\'s.txt',
    'tab\there.txt',
    'new\nline.txt',
    '登录/é.txt',
    '-dash.txt',
    'back\\slash.txt',
  ];

  async function everyKindOfFile() {
    const repo = await onBranch({
      'renamed.js': text(base),
      'source.js': text(statements('source', 20)),
      'gone.txt': '-- a comment\n++ more\n',
      'image.bin': '\0\x01',
      'run.sh': 'echo\n',
      'crlf.txt': 'one\r\n\r\ntwo\r\n',
      'last.txt': 'one\ntwo\n',
      'was-file': 'text\n',
      ...Object.fromEntries(ODD.map((name) => [name, `old ${name.length}\n`])),
    });
    for (const name of ['renamed.js', 'gone.txt', 'was-file']) rmSync(join(repo.dir, name));
    symlinkSync('source.js', join(repo.dir, 'was-file'));
    chmodSync(join(repo.dir, 'run.sh'), 0o755);
    const files = {
      'moved/renamed.js': text(base.with(0, 'first();')),
      'copy.js': text(statements('source', 20)),
      'image.bin': '\0\x02\x03',
      'crlf.txt': 'one\r\n\r\nthree\r\n',
      'last.txt': 'one\ntwo',
      'empty.txt': '',
      ...Object.fromEntries(ODD.map((name) => [name, `new ${name.length}\n`])),
    };
    for (const [path, content] of Object.entries(files)) repo.write(path, content);
    repo.git('add', '--all');
    repo.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module`);
    repo.commit();
    return repo;
  }

  it('shows every kind of file', async () => {
    const repo = await everyKindOfFile();
    await nexus.startReview(repo.context, { id });
    const files = Object.fromEntries(
      (await nexus.reviewDiff(repo.context, { id })).files.map((file) => [file.path, file]),
    );
    const lines = (path) => files[path].hunks.flatMap((hunk) => hunk.lines);
    expect(files).toMatchObject({
      'moved/renamed.js': { status: 'renamed', old: { path: 'renamed.js' }, added: 1, removed: 1 },
      'copy.js': { status: 'copied', old: { path: 'source.js' }, hunks: [] },
      'gone.txt': { status: 'deleted', removed: 2 },
      'image.bin': { status: 'modified', new: { kind: 'binary', size: 3 }, hunks: [] },
      'run.sh': { old: { mode: '100644' }, new: { mode: '100755' }, hunks: [] },
      'was-file': { new: { mode: '120000' }, added: 1, removed: 1 },
      'empty.txt': { status: 'added', hunks: [] },
      module: { status: 'added', new: { kind: 'submodule' } },
    });
    expect(lines('crlf.txt').at(-1)).toEqual({ old: null, new: 3, text: 'three', end: 'crlf' });
    expect(
      lines('last.txt')
        .slice(1)
        .map(({ text: line, end }) => [line, end]),
    ).toEqual([
      ['two', undefined],
      ['two', 'none'],
    ]);
    for (const name of ODD) expect(lines(name)[1]).toMatchObject({ text: `new ${name.length}` });
    expect(lines('登录/é.txt')[1].words).toEqual([[0, 3]]);
    repo.git('fsck', '--strict');
  });

  it('is the same under any diff settings of the user', async () => {
    const repo = await everyKindOfFile();
    await nexus.startReview(repo.context, { id });
    const plain = repo.run(['review', 'diff', id]).stdout;
    await nexus.undoTransaction(repo.context, {});
    const settings = {
      'diff.noprefix': 'true',
      'diff.mnemonicPrefix': 'true',
      'color.ui': 'always',
      'diff.external': 'false',
      'diff.renames': 'false',
      'diff.renameLimit': '1',
      'diff.algorithm': 'patience',
      'diff.context': '0',
      'diff.suppressBlankEmpty': 'true',
      'diff.ignoreSubmodules': 'all',
      'diff.upper.textconv': 'tr a-z A-Z <',
      'core.quotePath': 'true',
      'core.abbrev': '5',
    };
    for (const [key, value] of Object.entries(settings)) repo.git('config', key, value);
    repo.write('.git/info/attributes', '*.txt diff=upper\n*.js -diff\n*.bin diff\n');
    expect(
      repo.run(['review', 'start', id], { env: { GIT_DIFF_OPTS: '-u0', GIT_EXTERNAL_DIFF: 'false' } }).status,
    ).toBe(0);
    expect(repo.run(['review', 'diff', id]).stdout).toBe(plain);
  });

  it('prints a patch that git applies', async () => {
    const repo = await onBranch({
      'a.js': text(base),
      'crlf.txt': 'a\r\nb\r\n',
      'old name.txt': text(statements('old', 9)),
      'q"é': 'x\n',
    });
    repo.git('mv', 'old name.txt', 'new name.txt');
    await revise(repo, {
      'a.js': text(base.toSpliced(3, 2).toSpliced(20, 0, 'new();')),
      'crlf.txt': 'a\r\nc',
      'q"é': 'y\n',
      'added.txt': 'new\n',
    });
    const patch = repo.run(['review', 'diff', id]).stdout;
    repo.git('checkout', '--quiet', 'main');
    expect(repo.exec('git', ['apply', '--index'], { input: patch }).status).toBe(0);
    expect(repo.git('write-tree')).toBe(repo.git('rev-parse', 'work^{tree}'));
  });

  it('collapses a huge file but for its threads, and opens it by name', async () => {
    const repo = await onBranch({ 'a.js': 'a\n' });
    await revise(repo, {
      'a.js': 'b\n',
      'huge.js': text(statements('huge', 100_000)),
      'yarn.lock': 'x\n',
      'video.mp4': Buffer.alloc(17 * 2 ** 20, 'x'),
    });
    await nexus.addComment(repo.context, { id, file: 'huge.js', line: 5000, text: 'Here' });
    const { files } = await nexus.reviewDiff(repo.context, { id });
    expect(
      files.map(({ path, collapsed, added, hunks }) => [path, collapsed, added, hunks[0]?.lines.length]),
    ).toEqual([
      ['a.js', null, 1, 2],
      ['huge.js', 'large', 100_000, 7],
      ['video.mp4', null, 0, undefined],
      ['yarn.lock', 'generated', 1, undefined],
    ]);
    expect(files[2].new).toMatchObject({ kind: 'large', size: 17 * 2 ** 20 });
    expect((await changedLines(repo, { files: ['huge.js'] }))['huge.js']).toHaveLength(100_000);
  });
});

describe('between two revisions', () => {
  const mine = base.with(10, 'mine();');

  it('leaves out what a rebase brought in, even right beside the author’s lines', async () => {
    const repo = await onBranch({ 'a.js': text(base), 'other.js': 'other\n' });
    await revise(repo, { 'a.js': text(mine) });
    const upstream = (lines) => ['header();', ...lines.with(11, 'theirs();')];
    rebaseOnto(
      repo,
      { 'a.js': text(upstream(base)), 'other.js': 'changed\n' },
      { 'a.js': text(upstream(mine)) },
    );
    expect((await revise(repo)).revision).toMatchObject({ number: 2, rebased: true });
    expect(await changedLines(repo, { from: 1 })).toEqual({});

    await revise(repo, { 'a.js': text(upstream(mine.with(12, 'later();'))), 'other.js': 'mine too\n' });
    expect(await changedLines(repo, { from: 1, to: 3 })).toEqual({
      'a.js': [`-${base[12]}`, '+later();'],
      'other.js': ['-changed', '+mine too'],
    });
  });

  it('shows how a conflict was settled', async () => {
    const repo = await onBranch({ 'a.js': text(base) });
    await revise(repo, { 'a.js': text(mine) });
    rebaseOnto(repo, { 'a.js': text(base.with(10, 'theirs();')) }, { 'a.js': text(mine) });
    expect((await revise(repo)).revision.rebased).toBe(false);
    expect(await changedLines(repo, { from: 1 })).toEqual({ 'a.js': ['-theirs();'] });
  });

  it('tells a change that was dropped from one that the base took in', async () => {
    const repo = await onBranch({ 'kept.js': 'a\n', 'dropped.js': 'a\n', 'landed.js': 'a\n' });
    const landed = { 'landed.js': 'b\n', 'new.js': 'new\n' };
    await revise(repo, { 'kept.js': 'b\n', 'dropped.js': 'b\n', 'abandoned.js': 'gone\n', ...landed });
    rebaseOnto(repo, landed, { 'kept.js': 'b\n' });
    await revise(repo);
    expect(await changedLines(repo, { from: 1 })).toEqual({
      'abandoned.js': ['-gone'],
      'dropped.js': ['-b', '+a'],
    });
  });

  it('shows the author’s rename, and not the base’s', async () => {
    const repo = await onBranch({ 'a.js': text(base) });
    const added = text(statements('added', 10));
    await revise(repo, { 'a.js': text(mine), 'added.js': added });
    repo.git('checkout', '--quiet', 'main');
    repo.git('mv', 'a.js', 'b.js');
    rebaseOnto(repo, {});
    expect((await revise(repo)).revision.rebased).toBe(true);
    repo.git('mv', 'added.js', 'better.js');
    await revise(repo);
    expect((await nexus.reviewDiff(repo.context, { id, from: 1 })).files).toMatchObject([
      { path: 'better.js', status: 'renamed', old: { path: 'added.js' }, hunks: [] },
    ]);
  });
});
