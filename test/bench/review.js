/** Times a large review of real source files, in a store of 10,000 tasks. */
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { randomFrom, sourcesIn } from './anchoring-cases.js';
import { generate, writeBeads } from './dataset.js';
import { median } from './measure.js';

const FILES = 200;
/** Each takes a line out and puts one in, so 10,000 lines change in all. */
const REWRITES_PER_FILE = 25;
const COMMENTS = 500;
const GENERATED_LINES = 100_000;
const TARGET = 12;
const ID = 'large';

const pathOf = (file) => `src/part-${file % 10}/file-${file}.js`;

function rewritten(lines, random, count, mark) {
  const places = new Set();
  while (places.size < count) places.add(random.below(lines.length));
  return lines.map((line, at) =>
    places.has(at) ? `${line.replace(/[a-z]{4,}/i, `$&${mark}`)} // ${mark} ${at}` : line,
  );
}

/** Makes the branches. `second` is the change rebased, with lines added above in every file, and some rewritten. */
function makeBranches({ runner }, root, random) {
  const sources = sourcesIn(fileURLToPath(new URL('../../node_modules', import.meta.url))).filter(
    (lines) => lines.length >= 150 && lines.length <= 800,
  );
  const base = Array.from({ length: FILES }, () => sources.splice(random.below(sources.length), 1)[0]);
  const commit = (branch, files, extra = {}) => {
    runner.git(root, 'checkout', '--quiet', '-B', branch);
    for (const [file, lines] of files.entries()) {
      mkdirSync(join(root, pathOf(file), '..'), { recursive: true });
      writeFileSync(join(root, pathOf(file)), `${lines.join('\n')}\n`);
    }
    for (const [path, text] of Object.entries(extra)) writeFileSync(join(root, path), text);
    runner.git(root, 'add', '--all');
    runner.git(root, '-c', 'core.hooksPath=none', 'commit', '--quiet', '--allow-empty', '-m', branch);
  };
  const first = base.map((lines) => rewritten(lines, random, REWRITES_PER_FILE, 'First'));
  const upstream = (files) =>
    files.map((lines, file) => (file % 4 === 0 ? ['// From upstream.', '', ...lines] : lines));
  const second = upstream(first).map((lines) =>
    rewritten(lines, random, 2, 'Second').toSpliced(10, 0, '// Added.'),
  );
  const generated = (mark) => ({
    'generated.js': Array.from(
      { length: GENERATED_LINES },
      (_, at) => `export const row${at} = '${at % 3 ? at : mark}';\n`,
    ).join(''),
  });

  commit('main', base);
  commit('first', first);
  runner.git(root, 'checkout', '--quiet', 'main');
  commit('main', upstream(base));
  commit('second', second);
  commit('generated', second, generated('a'));
  return { first, lineCount: base.flat().length };
}

/** A store of 10,000 tasks with the task `large`, its branches, and the comments for its first revision as a batch. */
export function largeChange(bench, name) {
  const { runner, scratch, newStore } = bench;
  const [root, random] = [newStore(name), randomFrom(4)];
  writeBeads(generate(10_000), join(scratch, 'issues.jsonl'));
  runner.nexus(root, 'import', 'beads', join(scratch, 'issues.jsonl'));
  const { first, lineCount } = makeBranches(bench, root, random);
  runner.nexus(root, 'create', 'A large change', '--id', ID);
  const comments = Array.from({ length: COMMENTS }, (_, at) => {
    const file = random.below(FILES);
    return JSON.stringify({
      op: 'review comment add',
      id: ID,
      file: pathOf(file),
      line: 1 + random.below(first[file].length),
      text: `Comment ${at}: is this still needed? It looks like the case above.`,
    });
  });

  return { root, lineCount, comments };
}

export async function benchmarkReview(bench) {
  const { runner, library, runs, judged, printTable } = bench;
  const { root, lineCount, comments } = largeChange(bench, 'review');
  const context = library.createContext({ cwd: root, env: runner.env });
  const [rows, floors] = [[], []];
  const tip = () => runner.git(root, 'rev-parse', 'refs/nexus/tasks').stdout.trim();
  /** A write is taken back before each run, so that every run does the same work. */
  const time = async (label, args, call, { check, writes, target = TARGET } = {}) => {
    const [times, calls, before] = [[], [], tip()];
    const reset = () =>
      writes && (runner.git(root, 'update-ref', 'refs/nexus/tasks', before), runner.nexus(root, 'show', ID));
    for (let turn = -2; turn < runs; turn++) {
      reset();
      const { ms, stdout } = runner.nexus(root, ...args);
      check?.(stdout);
      if (turn >= 0) times.push([ms, runner.floor()]);
    }
    for (let turn = 0; turn < 5; turn++) {
      reset();
      const start = performance.now();
      await call();
      calls.push(performance.now() - start);
    }
    const [ms, floor] = [0, 1].map((column) => median(times.map((pair) => pair[column])));
    floors.push(floor);
    rows.push([
      label,
      target ? `${target} F` : '',
      `${judged(label, ms / floor, target || Infinity, (ms / floor).toFixed(1))} F`,
      `${ms.toFixed(0)} ms`,
      `${median(calls).toFixed(0)} ms`,
    ]);
  };
  const start = (label, head, files) =>
    time(
      label,
      ['review', 'start', ID, '--head', head, '--json'],
      () => library.startReview(context, { id: ID, head }),
      {
        writes: true,
        check: (out) =>
          assert.deepEqual([JSON.parse(out).changed, JSON.parse(out).revision.files], [true, files]),
      },
    );
  const diff = (label, args, input) =>
    time(
      label,
      ['review', 'diff', ID, ...args],
      () => library.reviewDiff(context, { id: ID, words: args.includes('--json'), ...input }),
      {
        check: (out) => assert.equal(out.match(/Comment \d+:/g).length, COMMENTS),
      },
    );
  const list = (label) =>
    time(label, ['review', 'comment', 'list', ID, '--json'], () => library.listThreads(context, { id: ID }), {
      check: (out) => assert.equal(JSON.parse(out).length, COMMENTS),
    });

  await start('`review start`', 'first', FILES);
  await library.runBatch(context, { lines: comments.join('\n') });
  await diff('`review diff`', []);
  await diff('`review diff --json`, with word highlights', ['--json']);
  await list('`review comment list`');
  await start('`review start`, after a rebase and edits to every file', 'second', FILES);
  await diff('`review diff`, with every comment to place', []);
  await diff('`review diff --json`, likewise', ['--json']);
  await diff('`review diff --from 1`', ['--from', '1'], { from: 1 });
  await list('`review comment list`, with every comment to place');
  const comment = { id: ID, file: pathOf(0), line: 3, text: 'One more.' };
  await time(
    '`review comment add`',
    ['review', 'comment', 'add', ID, '--file', comment.file, '--line', '3', '-m', comment.text],
    () => library.addComment(context, comment),
    { writes: true, target: 0 },
  );
  await time('`review status`', ['review', 'status', ID], () => library.reviewStatus(context, { id: ID }), {
    target: 0,
  });
  await time('`review list`', ['review', 'list'], () => library.listReviews(context, {}), { target: 0 });
  await start('`review start`, with a generated file of 100,000 lines too', 'generated', FILES + 1);
  await diff('`review diff`, with that file', []);
  runner.git(root, 'gc', '--quiet', '--prune=now');
  await diff('`review diff`, with that file, after gc', []);

  console.log(
    `### A review of ${FILES} files (${lineCount.toLocaleString('en')} lines), 10,000 changed lines and ${COMMENTS} comments (F = ${median(floors).toFixed(1)} ms)\n`,
  );
  printTable(['Command', 'Target', 'Nexus', 'Time', 'Library call'], rows);
}
