/** A seeded backlog, and the files in which each tool takes it. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const WORDS =
  `account adapter archive backup billing branch browser buffer build cache calendar chart client cluster column
command comment config cookie cursor dashboard database deploy dialog digest editor encoder event export feature filter folder
gateway graph handler header import index invoice journal keyboard label layout ledger locale logger login mailbox manifest
metric migration mirror monitor network notice option package parser payment plugin policy preview printer profile proxy query
queue reader record release replica report request router runner sandbox scheduler schema search session socket storage stream
summary template thread timeout token toolbar tracker upload validator version viewer webhook widget window worker writer`.split(
    /\s+/,
  );
const VERBS = ['Add', 'Fix', 'Remove', 'Document', 'Speed up', 'Test', 'Rework', 'Measure'];
const TAGS = ['api', 'bug', 'cli', 'docs', 'infra', 'perf', 'security', 'ui'];
const START = Date.parse('2025-01-01T00:00:00Z');

/** Occurs in the bodies of one task in 200, and is close to no other word. */
export const RARE_WORD = 'zymurgy';

export function seeded(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

/** Tasks with 600-byte bodies and 2 tags. 70% are done, and 30% depend on one or two earlier ones. */
export function generate(count) {
  const random = seeded(count);
  const pick = (items) => items[Math.floor(random() * items.length)];
  return Array.from({ length: count }, (_, at) => {
    let body = at % 200 === 50 ? RARE_WORD : pick(WORDS);
    while (body.length < 600) body += ` ${pick(WORDS)}`;
    const first = Math.floor(random() * TAGS.length);
    const depCount = at > 0 && random() < 0.3 ? 1 + Math.floor(random() * 2) : 0;
    return {
      number: at + 1,
      title: `${pick(VERBS)} the ${pick(WORDS)} ${pick(WORDS)} ${at + 1}`,
      body,
      tags: [TAGS[first], TAGS[(first + 1 + Math.floor(random() * 7)) % TAGS.length]],
      done: random() < 0.7,
      priority: pick(['high', 'medium', 'medium', 'low']),
      deps: [...new Set(Array.from({ length: depCount }, () => 1 + Math.floor(random() * at)))],
      created: new Date(START + at * 60_000).toISOString(),
    };
  });
}

/** The titles that each question must answer with, worked out from the data alone. */
export function answers(tasks) {
  const open = tasks.filter((task) => !task.done);
  const titles = (some) => some.map((task) => task.title);
  return {
    open: titles(open),
    ready: titles(open.filter((task) => task.deps.every((dep) => tasks[dep - 1].done))),
    query: titles(open.filter((task) => task.tags.includes('bug') && task.priority === 'high')),
    search: titles(tasks.filter((task) => task.body.includes(RARE_WORD))),
  };
}

export function writeBeads(tasks, path) {
  const lines = tasks.map((task) =>
    JSON.stringify({
      id: `task-${task.number}`,
      title: task.title,
      description: task.body,
      status: task.done ? 'closed' : 'open',
      priority: { high: 1, medium: 2, low: 3 }[task.priority],
      issue_type: 'task',
      labels: task.tags,
      created_at: task.created,
      updated_at: task.created,
      dependencies: task.deps.map((dep) => ({ depends_on_id: `task-${dep}`, type: 'blocks' })),
    }),
  );
  writeFileSync(path, `${lines.join('\n')}\n`);
}

export function writeBacklog(tasks, root) {
  const folder = join(root, 'backlog/tasks');
  mkdirSync(folder, { recursive: true });
  const list = (items) => (items.length === 0 ? ' []' : items.map((item) => `\n  - ${item}`).join(''));
  for (const task of tasks) {
    const text = `---
id: TASK-${task.number}
title: ${task.title}
status: ${task.done ? 'Done' : 'To Do'}
assignee: []
created_date: '${task.created.slice(0, 16).replace('T', ' ')}'
labels:${list(task.tags)}
dependencies:${list(task.deps.map((dep) => `TASK-${dep}`))}
priority: ${task.priority}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
${task.body}
<!-- SECTION:DESCRIPTION:END -->
`;
    writeFileSync(join(folder, `task-${task.number} - ${task.title.replaceAll(' ', '-')}.md`), text);
  }
}

/** Taskwarrior misreads a UUID that starts with digits as arithmetic. */
export const uuidOf = (number) => `a${number.toString(16).padStart(7, '0')}-a000-4a00-a000-a00000000000`;

export function writeTaskwarrior(tasks, path) {
  const records = tasks.map((task) => {
    const entry = task.created.replace(/[-:]|\.000/g, '');
    return {
      uuid: uuidOf(task.number),
      description: task.title,
      status: task.done ? 'completed' : 'pending',
      entry,
      end: task.done ? entry : undefined,
      priority: task.priority[0].toUpperCase(),
      tags: task.tags,
      depends: task.deps.length > 0 ? task.deps.map(uuidOf) : undefined,
      annotations: [{ entry, description: task.body }],
    };
  });
  writeFileSync(path, JSON.stringify(records));
}
