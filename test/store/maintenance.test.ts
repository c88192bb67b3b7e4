import { expect, it } from 'vitest';
import * as nexus from '../../lib/index.ts';
import { project } from '../support/sandbox.ts';

/** A store with more packs than its git is set to allow, written to until git is due to be asked. */
async function untidyStore(auto: boolean) {
  const sandbox = await project();
  sandbox.git('config', 'maintenance.auto', 'false');
  for (const batch of ['one', 'two', 'three'])
    await nexus.createTasks(sandbox.context, { text: `${batch}\n`.repeat(30) });
  sandbox.git('config', 'maintenance.gc.enabled', 'true');
  sandbox.git('config', 'gc.autoPackLimit', '2');
  sandbox.git('config', 'maintenance.auto', String(auto));
  const packs = () => Number(/^packs: (\d+)/m.exec(sandbox.git('count-objects', '-v'))![1]);
  expect(packs()).toBe(3);

  let tasks = 90;
  do await sandbox.create(`Task ${++tasks}`);
  while (!/^0[0-3]/.test(sandbox.tip()));
  return { sandbox, packs, tasks };
}

it('lets git pack a store where nobody commits, unless maintenance.auto is off', async () => {
  const [off, on] = [await untidyStore(false), await untidyStore(true)];
  await expect.poll(on.packs, { timeout: 60_000 }).toBeLessThan(3);
  expect(on.sandbox.json('list', '--all')).toHaveLength(on.tasks);
  expect((await nexus.doctor(on.sandbox.context, {})).ok).toBe(true);
  expect(off.packs()).toBe(3);
});
