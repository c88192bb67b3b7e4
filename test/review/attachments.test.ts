import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { failure, id, sharedHistory } from '../support/reviewing.ts';
import { eventsOf, project } from '../support/sandbox.ts';

async function withTask(files: Record<string, string | Buffer> = {}, task = {}) {
  const repo = await project();
  await repo.create('Login', task);
  for (const [path, content] of Object.entries(files)) repo.write(path, content);
  return repo;
}

const add = (repo, source, more = {}) =>
  nexus.addAttachments(repo.context, { id, sources: [source].flat(), ...more });
const paths = async (repo) => (await repo.show(id)).attachments.map(({ path }) => path);

describe('attachments', () => {
  it('are copied whole, folders too, and come back byte for byte', async () => {
    const image = Buffer.from([0x89, 0, 0xff, 0x1b]);
    const repo = await withTask({
      'shot.png': image,
      'site/index.html': 'page',
      'site/css/é.css': 'style',
      'site/.env': 'secret',
    });
    await add(repo, 'shot.png', { as: 'shots/' });
    expect((await add(repo, 'site')).skipped).toEqual(['site/.env']);
    expect(await paths(repo)).toEqual(['shots/shot.png', 'site/css/é.css', 'site/index.html']);
    expect((await nexus.getAttachment(repo.context, { id, path: 'shots/shot.png' })).content).toEqual(image);

    const save = () => nexus.saveAttachments(repo.context, { id, path: 'site', output: 'out/' });
    await save();
    expect(readFileSync(join(repo.dir, 'out/site/css/é.css'), 'utf8')).toBe('style');
    expect(await failure(save())).toMatch(/^exists/);
    expect(
      repo.exec('sh', [
        '-c',
        `"$0" "$1" attachment get ${id} shots/shot.png | cmp - shot.png`,
        process.execPath,
        join(import.meta.dirname, '../../bin/nexus.js'),
      ]).status,
    ).toBe(0);
  });

  it('are replaced only by force, and removed undoably', async () => {
    const repo = await withTask({ 'a.txt': 'one', 'b.txt': 'two' });
    await add(repo, 'a.txt', { as: 'notes/a.txt' });
    expect(await add(repo, 'a.txt', { as: 'notes/a.txt' })).toMatchObject({ added: [], replaced: [] });
    expect(await failure(add(repo, 'b.txt', { as: 'notes/a.txt' }))).toMatch(/^exists/);
    expect((await add(repo, 'b.txt', { as: 'notes/a.txt', force: true })).replaced).toHaveLength(1);
    expect(await failure(nexus.removeAttachments(repo.context, { id, paths: ['notes'] }))).toContain(
      'is a folder',
    );
    await nexus.removeAttachments(repo.context, { id, paths: ['notes'], recursive: true });
    expect(await paths(repo)).toEqual([]);
    for (let step = 0; step < 2; step++) await nexus.undoTransaction(repo.context, {});
    expect((await nexus.getAttachment(repo.context, { id, path: 'notes/a.txt' })).content.toString()).toBe(
      'one',
    );
  });

  it('refuse unsafe paths, clashes, links and too much, and store nothing', async () => {
    const repo = await withTask({
      'a.txt': 'a',
      'big.bin': Buffer.alloc(11 * 2 ** 20),
      'folder/ok.txt': 'ok',
      'other/a.txt': 'b',
    });
    symlinkSync('../a.txt', join(repo.dir, 'folder/link'));
    await add(repo, 'a.txt', { as: 'Docs/café.txt' });
    const tip = repo.tip();
    for (const as of [
      '',
      '/etc/x',
      'C:/x',
      '../x',
      'a/./b',
      'a//b',
      'a\\b',
      'a?b',
      'a\nb',
      '.git/config',
      'x'.repeat(256),
      'long/'.repeat(300),
    ])
      expect(await failure(add(repo, 'a.txt', { as })), as).toMatch(/^unsafe_path/);
    for (const as of ['docs/b.txt', 'Docs/CAFÉ.txt', 'Docs/cafe\u0301.txt', 'Docs', 'Docs/café.txt/x'])
      expect(await failure(add(repo, 'a.txt', { as, force: true })), as).toMatch(/^exists/);
    expect(await failure(add(repo, ['a.txt', 'other/a.txt']))).toContain('would both be a.txt');
    expect(await failure(add(repo, 'folder'))).toContain('is a symbolic link');
    expect(await failure(add(repo, 'missing'))).toContain('there is no such file');
    expect(await failure(add(repo, 'a.txt', { as: `${'d/'.repeat(17)}a` }))).toContain('16 folders deep');
    expect(await failure(add(repo, ['a.txt', 'big.bin']))).toBe(
      'too_large: big.bin has 11 MiB, and the limit for a file is 10',
    );
    expect(repo.tip()).toBe(tip);

    expect(
      await failure(nexus.configure(repo.context, { key: 'attachments.max-file-mb', value: '101' })),
    ).toContain('from 1 to 100');
    await nexus.configure(repo.context, { key: 'attachments.max-file-mb', value: '12' });
    expect((await add(repo, 'big.bin')).added).toHaveLength(1);
  });

  it('are pruned only where nothing points to them', async () => {
    const page =
      '<link href="style.css"><img srcset="a%20b.png 1x, ../up.png 2x"><script src="https://example.com/x.js"></script>';
    const kept = {
      'site/index.html': page,
      'site/style.css': 'p { background: url("font.woff?v=1") }',
      'site/font.woff': 'f',
      'site/a b.png': 'a',
      'up.png': 'u',
      'shot (1).png': 's',
      'log.txt': 'l',
      'proof.txt': 'p',
    };
    const repo = await withTask(
      Object.fromEntries(
        Object.entries({ ...kept, 'site/old.png': 'o', 'log.txt.bak': 'b' }).map(([path, content]) => [
          `in/${path}`,
          content,
        ]),
      ),
      {
        body: 'See [it](attachment:site/index.html#top) and ![](<attachment:shot (1).png>).',
      },
    );
    await add(
      repo,
      ['site', 'up.png', 'shot (1).png', 'log.txt', 'log.txt.bak', 'proof.txt'].map((name) => `in/${name}`),
    );
    await nexus.noteTask(repo.context, { id, text: '[log][1]\n\n[1]: attachment:log.txt' });
    await nexus.addCheck(repo.context, { id, text: 'It works' });
    await nexus.linkEvidence(repo.context, { id, check: 'c-1', paths: ['proof.txt'] });

    const tip = repo.tip();
    expect(repo.run(['attachment', 'prune', id]).status).toBe(2);
    const { removed, warnings } = repo.json('attachment', 'prune', id, '--dry-run');
    expect([removed.map(({ path }) => path), warnings.length, repo.tip()]).toEqual([
      ['log.txt.bak', 'site/old.png'],
      1,
      tip,
    ]);
    repo.json('attachment', 'prune', id, '--yes');
    expect(await paths(repo)).toEqual(Object.keys(kept).toSorted());
    expect((await nexus.listAttachments(repo.context, { id }))[0]).toMatchObject({
      path: 'log.txt',
      usedBy: ['note 1'],
    });
  });

  it('of a private task stay in the clone, until it is published as it is then', async () => {
    const repo = await withTask({ 'a.txt': 'first secret', 'b.txt': 'for all' }, { private: true });
    await add(repo, ['a.txt', 'b.txt']);
    await nexus.removeAttachments(repo.context, { id, paths: ['a.txt'] });
    await nexus.addCheck(repo.context, { id, text: 'A secret check' });
    await nexus.removeCheck(repo.context, { id, check: 'c-1' });
    expect(sharedHistory(repo)).not.toContain('for all');
    await nexus.publishTasks(repo.context, { id });
    expect((await nexus.getAttachment(repo.context, { id, path: 'b.txt' })).content.toString()).toBe(
      'for all',
    );
    expect(sharedHistory(repo)).not.toContain('secret');
  });

  it('written by another program cannot lead outside their folder, or to other objects', async () => {
    const repo = await withTask();
    const { uid } = await repo.show(id);
    const value = {
      oid: repo.git('hash-object', '-w', repo.write('private.txt', 'not attached')),
      size: 1,
      author: 'x',
      time: '2030-01-01T00:00:00.000Z',
    };
    const event = {
      time: value.time,
      v: 1,
      type: 'set',
      actor: 'x',
      tx: 'x',
      set: { 'attachment/../escape': value, 'attachment/peek': value },
      id: 'x',
    };
    repo.plant({ [eventsOf(uid)]: `${repo.stored(eventsOf(uid)).toString()}${JSON.stringify(event)}\n` });
    expect(await paths(repo)).toEqual(['peek']);
    expect(await failure(nexus.getAttachment(repo.context, { id, path: 'peek' }))).toMatch(/^damaged_store/);
  });
});

describe('checks', () => {
  it('keep their result and evidence through edits, and never give out an id twice', async () => {
    const repo = await withTask({ 'run.log': 'ok', 'again/run.log': 'other', 'shot.png': 'png' });
    const check = { id, check: 'c-1' };
    const mark = (more) => nexus.markCheckWithEvidence(repo.context, { ...check, ...more });
    await nexus.addCheck(repo.context, { id, text: 'It logs in', source: 'the ticket' });
    await mark({ status: 'failed', note: 'It loops', evidence: ['run.log'] });
    const tip = repo.tip();
    expect(await failure(mark({ status: 'passed', evidence: ['shot.png', 'again/run.log'] }))).toMatch(
      /^exists/,
    );
    expect(
      await failure(nexus.linkEvidence(repo.context, { ...check, paths: ['verify/c-1/run.log'] })),
    ).toContain('twice');
    expect(await failure(nexus.linkEvidence(repo.context, { ...check, paths: ['nothing.png'] }))).toMatch(
      /^not_found/,
    );
    expect(await failure(nexus.addCheck(repo.context, { id, text: 'x'.repeat(501) }))).toContain(
      'the limit is 500',
    );
    expect(repo.tip()).toBe(tip);

    await add(repo, 'shot.png');
    await nexus.linkEvidence(repo.context, { ...check, paths: ['shot.png'] });
    await nexus.editCheck(repo.context, { ...check, text: 'It logs in once' });
    expect(await mark({ status: 'passed' })).toMatchObject({
      text: 'It logs in once',
      source: 'the ticket',
      status: 'passed',
      note: null,
      markedBy: 'Ada',
      evidence: ['shot.png', 'verify/c-1/run.log'],
    });
    expect(
      (await nexus.unlinkEvidence(repo.context, { ...check, paths: ['shot.png'] })).evidence,
    ).toHaveLength(1);
    await nexus.removeCheck(repo.context, check);
    await nexus.addCheck(repo.context, { id, text: 'Another' });
    expect([(await nexus.listChecks(repo.context, { id })).map((one) => one.id), await paths(repo)]).toEqual([
      ['c-2'],
      ['shot.png', 'verify/c-1/run.log'],
    ]);
  });

  it('take at most 20 pieces of evidence', async () => {
    const repo = await withTask(
      Object.fromEntries(Array.from({ length: 21 }, (_, at) => [`logs/${at}.log`, 'x'])),
    );
    await nexus.addCheck(repo.context, { id, text: 'It works' });
    expect(
      await failure(
        nexus.markCheckWithEvidence(repo.context, { id, check: 'c-1', status: 'passed', evidence: ['logs'] }),
      ),
    ).toMatch(/^too_large/);
    expect(await paths(repo)).toEqual([]);
  });
});
