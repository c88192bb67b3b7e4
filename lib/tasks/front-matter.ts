/**
 * Reads a Markdown file's front matter one top-level entry at a time, so that a mistake costs only its own entry.
 * Values keep their spelling: `1.10` and `12:30` are text, and only what JSON would write the same way gets a type.
 */
import matter from 'gray-matter';
import { isScalar, parseDocument, visit } from 'yaml';
import { messageOf } from '../model/errors.ts';
import { isObject, nestsDeeperThan, type Json } from '../model/json.ts';
import { LIMITS } from '../model/limits.ts';

export interface Mistake {
  line: number;
  message: string;
}

export interface MarkdownFile {
  /** Undefined if the file has no front matter. */
  entries: [key: string, value: Json][] | undefined;
  body: string;
  /** Where the front matter is not valid YAML. Those entries hold a best guess. */
  mistakes: Mistake[];
}

interface Parsed {
  entries: [string, Json][];
  mistake?: Mistake;
}

/** A plain or simply quoted scalar on one line. */
const SIMPLE_SCALAR = /^(?:'([^'\n]*)'|"([^"\\\n]*)"|(\w(?:[^\n:#]|:(?=\S))*))$/;
/** Plain TOML is YAML but for its `=`. Whatever else it has shows up as a mistake. */
const TOML = /^\+\+\+\n([^]*?)\n\+\+\+(?=\n|$)/;
const SPLIT_ONLY = { engines: { yaml: () => ({}) } };
const MOST_REMEMBERED = 5000;
const remembered = new Map<string, Parsed>();

function typed(plain: string): Json {
  if (plain === '' || plain === '~' || plain === 'null') return null;
  if (plain === 'true' || plain === 'false') return plain === 'true';
  return /^-?\d/.test(plain) && String(Number(plain)) === plain ? Number(plain) : plain;
}

function parseYaml(text: string): Parsed {
  const document = parseDocument(text, { schema: 'failsafe', logLevel: 'error' });
  const [error] = document.errors;
  if (error)
    return {
      entries: [],
      mistake: { line: error.linePos?.[0].line ?? 1, message: error.message.split(/ at line \d+/)[0]! },
    };
  try {
    visit(document, (key, node) => {
      if (key !== 'key' && isScalar(node) && node.type === 'PLAIN') node.value = typed(String(node.value));
    });
    const value: Json = document.toJS();
    if (nestsDeeperThan(value, LIMITS.nesting)) throw new Error(`Nested more than ${LIMITS.nesting} deep`);
    if (value !== null && !isObject(value)) throw new Error('Expected `key: value`');
    return { entries: Object.entries(value ?? {}) };
  } catch (failure) {
    return { entries: [], mistake: { line: 1, message: messageOf(failure) } };
  }
}

const unquoted = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/s, '$2');

/** What a person meant by an entry that is not YAML, such as `assignee: [@sam]` or `title: Fix: login`. */
function guess(entry: string): [string, Json][] {
  const [, key, rest] = /^([^\n:]+):(.*)$/s.exec(entry) ?? [];
  if (key === undefined || rest === undefined) return [['unparsed', entry]];
  const value = rest.trim();
  if (/^\[[^\]]*\]?$/.test(value))
    return [
      [
        key.trim(),
        value
          .replace(/^\[|\]$/g, '')
          .split(',')
          .map(unquoted)
          .filter(Boolean),
      ],
    ];
  if (/^ *\n\s*- /.test(rest))
    return [
      [
        key.trim(),
        rest
          .split(/\n\s*- /)
          .map(unquoted)
          .filter(Boolean),
      ],
    ];
  return [[key.trim(), unquoted(value)]];
}

function simpleScalar(text: string): Json | undefined {
  const [matched, single, double, plain] = SIMPLE_SCALAR.exec(text.trimEnd()) ?? [];
  return matched === undefined ? undefined : (single ?? double ?? typed(plain!));
}

function parseEntry(entry: string): Parsed {
  // A title is its whole line. YAML would read "Fix #12" as "Fix" and a comment, and "null" as nothing.
  const [, titleKey, title] = /^(title): +([^\s"'>|].*)$/i.exec(entry) ?? [];
  if (titleKey && title) return { entries: [[titleKey, title]] };
  // Most entries are a simple scalar or a list of them, and the YAML parser is dear for thousands of files.
  const [, key, scalar, indent] = /^(\w+):(?: +(.+)$|(\n *- ))/.exec(entry) ?? [];
  const values = (indent ? entry.split(indent).slice(1) : scalar ? [scalar] : []).map(simpleScalar);
  if (key && values.every((value) => value !== undefined))
    return { entries: [[key, indent ? values : values[0]!]] };

  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  const parsed = remembered.get(entry) ?? parseYaml(entry);
  if (entry.length < 1000) remembered.set(entry, parsed);
  return parsed;
}

function parseEntries(yaml: string, firstLine: number): Pick<MarkdownFile, 'entries' | 'mistakes'> {
  const [entries, mistakes]: [[string, Json][], Mistake[]] = [[], []];
  let line = firstLine;
  for (const entry of yaml.split(/\n(?=[^\s\]}-])/)) {
    const parsed = entry.trim() === '' ? { entries: [] } : parseEntry(entry.trimEnd());
    for (const found of parsed.mistake ? guess(entry.trim()) : parsed.entries) entries.push(found);
    if (parsed.mistake) mistakes.push({ ...parsed.mistake, line: line + parsed.mistake.line - 1 });
    line += entry.split('\n').length;
  }
  // Anchors, and a block written as JSON, make sense only whole.
  const whole = mistakes.length > 0 ? parseYaml(yaml) : undefined;
  return whole && !whole.mistake ? { entries: whole.entries, mistakes: [] } : { entries, mistakes };
}

const trimmed = (body: string): string => body.replace(/^\s*\n/, '').trimEnd();

export function parseMarkdown(content: string): MarkdownFile {
  const text = content
    .replace(/\r\n?/g, '\n')
    .replace(TOML, (_, block: string) => `---\n${block.replace(/^([\w-]+) *= */gm, '$1: ')}\n---`);
  const start = text.trimStart();
  // Only a bare --- opens front matter. After `---js`, gray-matter would run the block.
  if (!/^---[ \t]*(ya?ml)?\n/.test(start)) return { entries: undefined, body: trimmed(text), mistakes: [] };
  const firstLine = text.slice(0, text.length - start.length).split('\n').length;
  if (!start.includes('\n---')) {
    return {
      entries: undefined,
      body: trimmed(text),
      mistakes: [{ line: firstLine, message: 'The front matter has no closing ---' }],
    };
  }
  const file = matter(start.startsWith('---\n') ? start : start.replace(/^.*/, '---'), SPLIT_ONLY);
  return { ...parseEntries(file.matter, firstLine), body: trimmed(file.content) };
}
