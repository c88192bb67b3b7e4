/** Syncing with a remote on the same disk, and what the hooks add to a commit. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { median } from './measure.js';

const CHANGES = 100;
const MERGES = 5;

/** Times `work` and F by turns. `prepare` runs before each, outside the time. */
async function ratioOf(runner, runs, work, prepare = async () => {}) {
  const [times, floors] = [[], []];
  for (let turn = -1; turn < runs; turn++) {
    await prepare();
    const { ms } = work();
    if (turn < 0) continue;
    times.push(ms);
    floors.push(runner.floor(), runner.floor(), runner.floor());
  }
  return median(times) / median(floors);
}

function hookCost(runner, clone, runs) {
  const commit = (...settings) =>
    runner.git(clone, ...settings, 'commit', '--quiet', '--allow-empty', '-m', 'Plain').ms;
  const pairs = Array.from({ length: runs }, () => [commit(), commit('-c', 'core.hooksPath=none')]);
  return median(pairs.map(([hooked]) => hooked)) - median(pairs.map(([, bare]) => bare));
}

export async function timeSharing({ runner, library, scratch, runs }, root, tasks) {
  const [remote, clone] = ['remote', 'clone'].map((name) => join(scratch, `${name}-${tasks.length}`));
  runner.git(scratch, 'init', '--quiet', '--bare', remote);
  runner.git(root, 'commit', '--quiet', '--allow-empty', '-m', 'Start');
  runner.git(root, 'remote', 'add', 'origin', remote);
  runner.git(root, 'push', '--quiet', 'origin', 'main');
  runner.git(scratch, 'clone', '--quiet', '--no-local', '--single-branch', remote, clone);
  const initSeconds = runner.nexus(clone, 'init').ms / 1000;
  const idle = await ratioOf(runner, runs, () => runner.nexus(clone, 'sync'));

  let changed = 0;
  /** Half of the tasks are changed on both sides. */
  const changeBothSides = (inOneTransaction) => async () => {
    for (const [side, cwd] of [root, clone].entries()) {
      const context = library.createContext({ cwd, env: runner.env });
      const notes = Array.from({ length: CHANGES }, (_, at) => ({
        id: `task-${1 + ((changed + (side * CHANGES) / 2 + at) % tasks.length)}`,
        text: `From side ${side}`,
      }));
      if (inOneTransaction)
        await library.runBatch(context, {
          lines: notes.map((note) => JSON.stringify({ op: 'note', ...note })).join('\n'),
        });
      else for (const note of notes) await library.noteTask(context, note);
    }
    changed += 2 * CHANGES;
    runner.nexus(root, 'sync');
  };
  const sync = () => runner.nexus(clone, 'sync');
  const merge = await ratioOf(runner, MERGES, sync, changeBothSides(true));
  const mergeApart = await ratioOf(runner, MERGES, sync, changeBothSides(false));
  const transferAlone = () => {
    const { ms } = runner.git(clone, 'fetch', '--quiet', '--no-auto-gc');
    runner.nexus(clone, 'pull');
    return { ms: ms + runner.git(clone, 'push', '--quiet', '--no-verify', 'origin', 'refs/nexus/tasks').ms };
  };
  const transfer = await ratioOf(runner, MERGES, transferAlone, changeBothSides(false));
  runner.nexus(root, 'sync');
  const [ours, theirs] = [root, clone].map((cwd) => runner.git(cwd, 'rev-parse', 'refs/nexus/tasks').stdout);
  assert.equal(ours, theirs, 'the clones differ after syncing');
  return { initSeconds, idle, merge, mergeApart, transfer, hookMs: hookCost(runner, clone, runs) };
}
