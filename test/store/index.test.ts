import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { Heap } from '../../lib/store/index/heap.ts';
import { project, REF, type Sandbox } from '../support/sandbox.ts';

function indexFiles(sandbox: Sandbox, ending = '') {
  const folder = join(sandbox.dir, '.git/nexus/index');
  return readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
}

it('follows a ref that plain git moves, back and forth', async () => {
  const sandbox = await project();
  await sandbox.create('One');
  const early = sandbox.tip();
  await sandbox.create('Two');
  await nexus.finishTasks(sandbox.context, { id: 'one' });
  const late = sandbox.tip();

  sandbox.git('update-ref', REF, early);
  expect(sandbox.json('list').map(({ id }) => id)).toEqual(['one']);
  expect(sandbox.run(['show', 'two']).status).toBe(1);
  sandbox.git('update-ref', REF, late);
  expect(sandbox.json('show', 'one').status).toBe('done');
});

it('is rebuilt when the tip that it was built from is pruned', async () => {
  const sandbox = await project();
  await sandbox.create('One');
  await sandbox.create('Two');
  sandbox.git('update-ref', REF, `${REF}~1`);
  sandbox.git('reflog', 'expire', '--expire=now', '--all');
  sandbox.git('gc', '--quiet', '--prune=now');
  expect(await sandbox.ids()).toEqual(['one']);
});

it.each(['json', 'table', 'slugs', 'cards', 'tasks', 'words', 'facets'])(
  'is rebuilt when its %s file is cut or overwritten',
  async (ending) => {
    const sandbox = await project();
    await sandbox.create('One', { tags: ['bug'], body: 'needle' });
    for (const damage of [
      (path) => truncateSync(path, statSync(path).size - 3),
      (path) => writeFileSync(path, Buffer.alloc(statSync(path).size, 'x')),
    ]) {
      damage(indexFiles(sandbox, ending)[0]);
      expect(await sandbox.ids('needle tags=bug')).toEqual(['one']);
      expect((await sandbox.show('one')).body).toBe('needle');
    }
  },
);

it('never lends its damage to a write, and doctor finds and fixes it', async () => {
  const sandbox = await project();
  await sandbox.create('One', { body: 'right' });
  await sandbox.create('Two', { body: 'right' });
  const [tasks] = indexFiles(sandbox, 'tasks');
  writeFileSync(tasks!, readFileSync(tasks!, 'latin1').replaceAll('right', 'wrong'), 'latin1');
  await nexus.editTasks(sandbox.context, { id: 'one', append: 'more' });
  expect((await sandbox.show('one')).body).toBe('right\n\nmore');

  expect(sandbox.run(['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('fail\tindex'),
  });
  expect(sandbox.run(['doctor', '--fix'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('fixed\tindex'),
  });
  expect((await sandbox.show('two')).body).toBe('right');
});

it('appends on a write, and stays bounded as one task is written again and again', async () => {
  const sandbox = await project();
  await sandbox.create('One');
  const before = indexFiles(sandbox);
  await sandbox.create('Two');
  expect(indexFiles(sandbox)).toEqual(before);

  for (let round = 0; round < 30; round++)
    await nexus.editTasks(sandbox.context, { id: 'one', body: `${round} ${'x'.repeat(200_000)}` });
  expect(indexFiles(sandbox).reduce((bytes, path) => bytes + statSync(path).size, 0)).toBeLessThan(2_500_000);
  expect(await sandbox.ids('"29 x"')).toEqual(['one']);
});

it('finds text in a heap exactly where a plain search does, across its blocks', () => {
  const record = fc
    .tuple(fc.nat(70_000), fc.string({ unit: fc.constantFrom('a', 'z', 'é'), maxLength: 12 }))
    .map(([padding, text]) => `${'.'.repeat(padding)}${text}`);
  const property = fc.property(
    fc.array(record, { maxLength: 12 }),
    fc.string({ unit: fc.constantFrom('a', 'z', 'é', '.'), minLength: 1, maxLength: 5 }),
    fc.nat(8),
    (given, needle, short) => {
      const heap = new Heap();
      // The first record's text straddles the end of the first block.
      const records = [`${'-'.repeat(128 * 1024 - heap.size - short)}az${needle}`, ...given];
      const extents = { at: [] as number[], length: [] as number[] };
      for (const text of records) {
        extents.at.push(heap.size);
        extents.length.push(heap.append(`${text}\0`));
      }
      const holds = heap.search(needle, extents);
      expect(records.map((_, row) => holds(row))).toEqual(records.map((text) => text.includes(needle)));
    },
  );
  fc.assert(property, { seed: 6, numRuns: 300 });
});
