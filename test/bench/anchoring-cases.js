/** Seeded edits to real source files, in which every line keeps its identity, so the right answers are known. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const FILES_PER_CASE = 4;

/** mulberry32. */
export function randomFrom(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return {
    below,
    between: (least, most) => least + below(most - least + 1),
    pick: (items) => items[below(items.length)],
  };
}

const SOURCE = /\.(js|mjs|ts|css|md|sh)$/;

/** The lines of each text of 40 to 1,500 lines. Minified ones and repeats are left out. */
function usable(texts) {
  return [...new Set(texts)]
    .map((text) => text.trimEnd().split(/\r?\n/))
    .filter(
      (lines) => lines.length >= 40 && lines.length <= 1500 && lines.every((line) => line.length < 400),
    );
}

export function sourcesIn(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => SOURCE.test(name))
    .toSorted()
    .map((name) => join(folder, name));
  return usable(
    paths
      .filter((path) => statSync(path).isFile() && statSync(path).size < 100_000)
      .map((path) => readFileSync(path, 'utf8')),
  );
}

/** Every version of every source file in a repository's history. */
export function sourcesInHistory(root) {
  const git = (args, input) =>
    execFileSync('git', args, { cwd: root, input, maxBuffer: Infinity, encoding: 'utf8' });
  const oids = git(['rev-list', '--objects', 'HEAD'])
    .split('\n')
    .filter((line) => SOURCE.test(line))
    .map((line) => line.split(' ')[0]);
  return usable(
    git(['cat-file', '--batch=%(objecttype) begins here'], `${oids.join('\n')}\n`).split(
      /^blob begins here\n/m,
    ),
  );
}

/** Half of the stretches are whole paragraphs, as people cut them. The others start and end anywhere. */
function stretchOf(lines, random, least, most) {
  const at = random.below(lines.length);
  const end = Math.min(lines.length, at + random.between(least, most));
  if (random.below(2) === 0) return [at, end];
  const nextParagraph = (from) => {
    const blank = lines.slice(from, from + 30).findIndex(({ text }) => text.trim() === '');
    return blank < 0 ? from : from + blank + 1;
  };
  const start = nextParagraph(at);
  return [start, nextParagraph(Math.min(lines.length, start + end - at))];
}

const placeIn = (lines, random) => stretchOf(lines, random, 1, 1)[0];

function strangeCode({ random, sources }) {
  const lines = random.pick(sources).map((text) => ({ text }));
  return lines.slice(...stretchOf(lines, random, 1, 12));
}

function cut(lines, { random, uprooted }, least, most) {
  const [at, end] = stretchOf(lines, random, least, most);
  const block = lines.splice(at, end - at);
  for (const { id } of block) uprooted.add(id);
  return block;
}

function move(from, to, world) {
  const { random } = world;
  const block = cut(from, world, 3, 25).map((line) => ({ ...line, moved: true }));
  to.splice(placeIn(to, random), 0, ...block);
}

/** Each changes `lines`. A line that is rewritten loses its identity, as a comment on it should be outdated. */
const EDITS = {
  insert: (lines, world) => lines.splice(placeIn(lines, world.random), 0, ...strangeCode(world)),
  remove: (lines, world) => cut(lines, world, 1, 12),
  replace(lines, world) {
    const [at, end] = stretchOf(lines, world.random, 1, 8);
    for (const { id } of lines.splice(at, end - at, ...strangeCode(world))) world.uprooted.add(id);
  },
  rewrite(lines, { random }) {
    const [at, end] = stretchOf(lines, random, 1, 4);
    for (let line = at; line < end; line++) {
      const text = lines[line].text.replace(/[a-z]{3,}/i, (word) => `${word}${random.below(100)}`);
      if (text !== lines[line].text) lines[line] = { text };
    }
  },
  renameIdentifier(lines, { random }) {
    const word = random.pick(random.pick(lines)?.text.match(/\b[a-z]\w{5,}\b/g) ?? ['unmatched']);
    for (const [at, line] of lines.entries()) {
      const text = line.text.replace(new RegExp(`\\b${word}\\b`, 'g'), `${word}Next`);
      if (text !== line.text) lines[at] = { text };
    }
  },
  wrap(lines, { random }) {
    const [at, end] = stretchOf(lines, random, 3, 25);
    const indent = /^\s*/.exec(lines[at]?.text ?? '')[0];
    const inner = lines.slice(at, end).map((line) => ({ ...line, text: line.text && `  ${line.text}` }));
    lines.splice(at, end - at, { text: `${indent}if (flag${random.below(100)}) {` }, ...inner, {
      text: `${indent}}`,
    });
  },
  copy(lines, { random }) {
    const block = lines
      .slice(...stretchOf(lines, random, 3, 12))
      .map(({ text, id, copyOf }) => ({ text, copyOf: id ?? copyOf }));
    lines.splice(placeIn(lines, random), 0, ...block);
  },
  move: (lines, world) => move(lines, lines, world),
  moveToOtherFile: (lines, world) =>
    move(lines, world.random.pick(world.files.filter((other) => other !== lines)), world),
};
const MIX =
  'insert insert insert remove remove replace rewrite rewrite rewrite renameIdentifier wrap copy move moveToOtherFile'.split(
    ' ',
  );

/** Some files before and after 4 to 20 edits. `answers` gives the new place of each old line that survives. */
export function editedCase(seed, sources) {
  const random = randomFrom(seed);
  const chosen = new Set();
  while (chosen.size < FILES_PER_CASE) chosen.add(random.pick(sources));
  const before = [...chosen];
  const files = before.map((lines, file) => lines.map((text, line) => ({ text, id: `${file}:${line}` })));
  // New code comes from other files. Copies from these have an edit of their own.
  const world = {
    random,
    files,
    uprooted: new Set(),
    sources: sources.filter((lines) => !chosen.has(lines)),
  };
  for (let left = random.between(4, 20); left > 0; left--) EDITS[random.pick(MIX)](random.pick(files), world);

  const answers = new Map();
  for (const [file, lines] of files.entries())
    for (const [line, { id, moved }] of lines.entries()) if (id) answers.set(id, { file, line, moved });
  const ended = (lines) => lines.map((line) => `${line.text ?? line}\n`);
  // Copying a line and then cutting the original gives the same text as moving it, so there no one answer is right.
  const isTwin = (id, { file, line }) => world.uprooted.has(id) && files[file][line].copyOf === id;
  return { before: before.map(ended), after: files.map(ended), answers, isTwin };
}

/** Comments on every line of every case. `place` makes, for a case, the function that is judged. */
export function score(cases, place) {
  const counts = { comments: 0, surviving: 0, exact: 0, moved: 0, movedExact: 0, wrong: 0, twins: 0 };
  for (const one of cases) {
    const follow = place(one);
    for (const [file, lines] of one.before.entries()) {
      for (const line of lines.keys()) {
        const [found, answer] = [follow({ file, line }), one.answers.get(`${file}:${line}`)];
        const isRight = answer !== undefined && found?.file === answer.file && found.line === answer.line;
        counts.comments++;
        if (answer) counts.surviving++;
        if (answer?.moved) counts.moved++;
        if (isRight) counts.exact++;
        if (isRight && answer.moved) counts.movedExact++;
        if (found && !isRight) counts[one.isTwin(`${file}:${line}`, found) ? 'twins' : 'wrong']++;
      }
    }
  }
  return {
    comments: counts.comments,
    exact: (100 * counts.exact) / counts.surviving,
    movedExact: (100 * counts.movedExact) / counts.moved,
    wrong: (100 * counts.wrong) / counts.comments,
    twins: (100 * counts.twins) / counts.comments,
  };
}

export function followerOf({ Matching, Lines }, { before, after }) {
  const matching = new Matching();
  for (const [file, lines] of before.entries())
    matching.add(new Lines(lines.join('')), new Lines(after[file].join('')));
  matching.matchAcrossFiles();
  return (place) => matching.follow(place);
}
