/** Works out which attachments something points to. In doubt it says that something does. */
import { posix } from 'node:path';
import type { Attachment } from '../../model/attachments.ts';
import type { Json } from '../../model/json.ts';
import type { Registers } from '../../model/registers.ts';
import type { Stores } from '../../store/stores.ts';
import type { View } from '../../store/view.ts';
import { contentsOf } from './stored.ts';

const LINK = /attachment:(?:\.\/)?/g;
/** A path of the most bytes, with each of them percent-encoded. */
const LONGEST_LINK = 3100;
const URL_ATTRIBUTES = new Set(['src', 'href', 'poster', 'data']);
const CSS_URL = /url\(\s*["']?([^"')]{1,3100})|@import\s+["']([^"']{1,3100})/g;

export interface References {
  /** What points to each attachment that anything does, by path. */
  users: Map<string, Set<string>>;
  /** Links in pages that lead to no attachment. */
  warnings: string[];
}

function percentDecoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escaped) =>
    Buffer.from(escaped.replaceAll('%', ''), 'hex').toString(),
  );
}

function textsOf(value: Json): string[] {
  return typeof value === 'string'
    ? [value]
    : typeof value === 'object' && value !== null
      ? Object.values(value).flatMap(textsOf)
      : [];
}

/** The paths that `attachment:` links in a Markdown text may mean. A path can hold spaces and brackets, so each ending is tried. */
function linkedPaths(text: string, lengths: ReadonlySet<number>): string[] {
  return text
    .split(LINK)
    .slice(1)
    .flatMap((after) => {
      const rest = after.slice(0, LONGEST_LINK).split('\n', 1)[0]!;
      const readings = [rest, percentDecoded(rest.replace(/\\(?=\W)/g, '').replaceAll('&amp;', '&'))].map(
        (link) => link.normalize(),
      );
      return readings.flatMap((link) =>
        [...link.matchAll(/[\s)\]>"'`#?*,;:!]|\.(?!\w)|$/g)].flatMap(({ index }) =>
          lengths.has(index) ? link.slice(0, index) : [],
        ),
      );
    });
}

async function urlsIn({ path }: Attachment, text: string): Promise<string[]> {
  const urls = [...text.matchAll(CSS_URL)].map(([, url, imported]) => url ?? imported!);
  if (/\.css$/i.test(path)) return urls;
  const { Parser } = await import('htmlparser2');
  new Parser({
    onattribute(name, value) {
      if (URL_ATTRIBUTES.has(name)) urls.push(value);
      for (const candidate of name === 'srcset' ? value.split(',') : [])
        urls.push(candidate.trim().split(/\s/, 1)[0]!);
    },
  }).end(text);
  return urls;
}

/** Follows links from the body, notes, checks and review, and from there through pages and style sheets. Scripts are not read. */
export async function referencesOf(
  view: View,
  stores: Stores,
  row: number,
  parts: readonly Registers[],
): Promise<References> {
  const { attachments = [], checks = [], notes } = view.index.task(row);
  const byPath = new Map(attachments.map((attachment) => [attachment.path.normalize(), attachment]));
  const references: References = { users: new Map(), warnings: [] };
  const pages = new Set<Attachment>();
  const use = (path: string, user: string): boolean => {
    const attachment = byPath.get(path.normalize());
    if (!attachment) return false;
    references.users.set(
      attachment.path,
      (references.users.get(attachment.path) ?? new Set<string>()).add(user),
    );
    if (/\.(x?html?|css)$/i.test(path)) pages.add(attachment);
    return true;
  };

  const lengths = new Set([...byPath.keys()].map(({ length }) => length));
  const noteNames = new Map(notes.map(({ id }, at) => [`note/${id}`, `note ${at + 1}`]));
  for (const registers of attachments.length > 0 ? parts : []) {
    for (const name of registers.names()) {
      const user = noteNames.get(name) ?? (/^(body|field|check)\b/.exec(name)?.[0] || 'review');
      for (const path of textsOf(registers.get(name)).flatMap((text) => linkedPaths(text, lengths)))
        use(path, user);
    }
  }
  for (const { id, evidence } of checks) for (const path of evidence) use(path, id);

  for (const page of pages) {
    const [content] = await contentsOf(view, stores, row, [page]);
    for (const url of new Set(await urlsIn(page, content!.toString()))) {
      const link = url.trim().replace(/[?#].*/s, '');
      if (link === '' || /^(data|mailto|tel|javascript|blob):/i.test(link)) continue;
      const isRelative = !/^(\/|[a-z][\w+.-]*:)/i.test(link);
      if (!isRelative || !use(posix.join(posix.dirname(page.path), percentDecoded(link)), page.path))
        references.warnings.push(`${page.path} points to ${link.slice(0, 200)}, which is not an attachment`);
    }
  }
  return references;
}
