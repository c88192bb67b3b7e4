/** Scores the placing of comments on seeded edits, beside plain mapping through git's hunks. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { editedCase, followerOf, score, sourcesIn, sourcesInHistory } from './anchoring-cases.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CASES = 1000;
/** The matching was tuned on lower seeds, over lib/. */
const FIRST_SEED = 100_000;
const TARGET = { exact: 99, wrong: 0.2 };

/** The baseline: a line that git's diff leaves alone shifts with the hunks above it, and any other is outdated. */
function hunkMapping(scratch, cases) {
  const folder = join(scratch, 'anchoring');
  for (const side of ['before', 'after']) {
    mkdirSync(join(folder, side), { recursive: true });
    for (const [at, one] of cases.entries())
      for (const [file, lines] of one[side].entries())
        writeFileSync(join(folder, side, `${at}-${file}`), lines.join(''));
  }
  const { stdout } = spawnSync(
    'git',
    ['diff', '--no-index', '--no-renames', '--no-color', '-U0', 'before', 'after'],
    { cwd: folder, env: { PATH: process.env.PATH }, maxBuffer: Infinity, encoding: 'utf8' },
  );
  rmSync(folder, { recursive: true });
  const hunksOf = (patch) =>
    [...patch.matchAll(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/gm)].map(
      ([, start, removed = 1, added = 1]) => [start, removed, added].map(Number),
    );
  const hunks = new Map(
    stdout.split(/^diff --git a\/before\//m).map((patch) => [patch.split(' ', 1)[0], hunksOf(patch)]),
  );
  return (one) =>
    ({ file, line }) => {
      let shift = 0;
      for (const [start, removed, added] of hunks.get(`${cases.indexOf(one)}-${file}`) ?? []) {
        const first = removed === 0 ? start : start - 1;
        if (line < first) break;
        if (line < first + removed) return undefined;
        shift += added - removed;
      }
      return { file, line: line + shift };
    };
}

export async function benchmarkAnchoring({ scratch, judged, printTable }) {
  const outfile = join(scratch, 'matching.mjs');
  buildSync({
    stdin: {
      contents: "export * from './anchors/matching.ts'; export * from './diff/lines.ts';",
      resolveDir: join(ROOT, 'lib/model'),
    },
    bundle: true,
    format: 'esm',
    outfile,
  });
  const model = await import(pathToFileURL(outfile).href);
  const corpora = [
    { name: 'This project’s history', sources: sourcesInHistory(ROOT) },
    { name: 'Its dependencies', sources: sourcesIn(join(ROOT, 'node_modules')) },
  ];
  const rows = corpora.flatMap(({ name, sources }) => {
    const cases = Array.from({ length: CASES }, (_, at) => editedCase(FIRST_SEED + at, sources));
    const [ours, baseline] = [
      score(cases, (one) => followerOf(model, one)),
      score(cases, hunkMapping(scratch, cases)),
    ];
    const percent = (value) => `${value.toFixed(2)}%`;
    return [
      [
        `${name}: ${sources.length} files, ${ours.comments.toLocaleString('en')} comments`,
        'Nexus',
        judged(
          `surviving lines not placed, in ${name}`,
          100 - ours.exact,
          100 - TARGET.exact,
          percent(ours.exact),
        ),
        percent(ours.movedExact),
        judged(`wrong places, in ${name}`, ours.wrong, TARGET.wrong, percent(ours.wrong)),
        percent(ours.twins),
      ],
      [
        '',
        'Hunk mapping',
        ...[baseline.exact, baseline.movedExact, baseline.wrong, baseline.twins].map(percent),
      ],
    ];
  });
  console.log(`### Anchoring (${CASES} edit sequences each)\n`);
  printTable(
    [
      'Source',
      'Method',
      `Surviving lines placed exactly (target ${TARGET.exact}%)`,
      'Of the moved ones',
      `On a wrong line (target ${TARGET.wrong}%)`,
      'On a copy of a line that was cut',
    ],
    rows,
  );
}
