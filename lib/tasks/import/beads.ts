import { join } from 'node:path';
import { statIfPresent } from '../../git/files.ts';
import { NexusError } from '../../model/errors.ts';
import { isObject, nestsDeeperThan, parseObject, type Json, type JsonObject } from '../../model/json.ts';
import { LIMITS } from '../../model/limits.ts';
import { digest } from '../../store/seal.ts';
import { splitLines } from '../inputs.ts';
import { readTextFile } from '../text-file.ts';
import { Entries } from './entries.ts';
import { recordFrom } from './record.ts';
import { emptySource, keepLatest, projectOf, type Source, type SourceRecord } from './source.ts';

const SECTIONS = [
  ['design', 'Design'],
  ['acceptancecriteria', 'Acceptance criteria'],
] as const;

function fileAt(path: string): string {
  const inside = ['issues.jsonl', '.beads/issues.jsonl', 'beads.jsonl', '.beads/beads.jsonl'].map((name) =>
    join(path, name),
  );
  if (!statIfPresent(path)?.isDirectory()) return path;
  return inside.find((candidate) => statIfPresent(candidate)?.isFile()) ?? join(path, '.beads/issues.jsonl');
}

/** The values of a JSON Lines export, or of the one array that `bd list --json` prints. */
function* valuesIn(text: string): Generator<[place: string, value: Json | undefined]> {
  const items = /^\s*\[/.test(text) ? parseObject(`{"items":${text}}`)?.items : undefined;
  if (Array.isArray(items)) for (const [at, item] of items.entries()) yield [`item ${at + 1}`, item];
  else
    for (const [at, line] of splitLines(text).entries())
      if (line.trim() !== '') yield [`line ${at + 1}`, parseObject(line)];
}

function recordOf(issue: JsonObject, place: string, warnings: string[]): SourceRecord | undefined {
  const entries = new Entries(Object.entries(issue));
  const givenId = entries.text('id')?.trim();
  if (!givenId && !issue.title) return undefined;
  const id = givenId || `unnamed-${digest(JSON.stringify([issue.title, issue.created_at])).slice(0, 8)}`;

  const sections = SECTIONS.flatMap(([key, heading]) => {
    const text = entries.text(key);
    return text === undefined ? [] : [`## ${heading}\n\n${text}`];
  });
  const body = [entries.text('description') ?? [], sections].flat().join('\n\n');
  return recordFrom(entries, { place, id, source: projectOf(id), title: id, body }, warnings);
}

export function readBeads(path: string): Source {
  const source = emptySource(true);
  const { records } = source;
  for (const [place, value] of valuesIn(readTextFile(fileAt(path)))) {
    const skip = (reason: string): number => source.skipped.push({ source: place, reason });
    if (!isObject(value)) skip('not a JSON object');
    else if (nestsDeeperThan(value, LIMITS.nesting)) skip(`nested more than ${LIMITS.nesting} deep`);
    else {
      const record = recordOf(value, place, source.warnings);
      if (record) records.push(record);
      else skip('has neither an id nor a title');
    }
  }
  const [problem] = source.skipped;
  if (records.length === 0 && problem) {
    throw new NexusError(
      'invalid_import',
      `${path} holds no beads issues (${problem.source}: ${problem.reason})`,
      'Give the .beads/issues.jsonl that `bd export` writes.',
    );
  }
  if (records.length === 0) source.warnings.push(`${path} is empty`);
  // A git merge of the file can leave several versions of one issue. A tombstone may keep nothing of it but the id.
  const buried = new Set(records.filter(({ deleted }) => deleted).map(({ id }) => id));
  keepLatest(source, ({ id, created }) => (buried.has(id) ? id : `${id}\n${created ?? ''}`));
  return source;
}
