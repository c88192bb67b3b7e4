import { unique } from '../model/collections.ts';
import { Lines } from '../model/diff/lines.ts';
import type { Manifest, Version } from '../model/review/manifest.ts';

const NOT_ASCII = /[\x80-\xff]/;

/**
 * Code is held in latin1, a character for each byte, so that a file in any encoding is compared and rewritten exactly.
 * This turns it into text to show.
 */
export function decode(bytes: string): string {
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

/** Most files are ASCII throughout, and their lines then need no look each. */
export function decoderFor(...files: Lines[]): typeof decode {
  return files.some(({ text }) => NOT_ASCII.test(text)) ? decode : (bytes) => bytes;
}

export function encode(text: string): string {
  return Buffer.from(text).toString('latin1');
}

type Fetch = (oids: string[]) => Promise<(Buffer | undefined)[]>;

/** The files of one revision. */
export class Code {
  readonly manifest: Manifest;
  readonly #fetch: Fetch;
  readonly #lines: Map<string, Lines>;

  /** Revisions share most of their contents, so they may share what is `known` of them. */
  constructor(manifest: Manifest, fetch: Fetch, known = new Map<string, Lines>()) {
    this.manifest = manifest;
    this.#fetch = fetch;
    this.#lines = known;
  }

  /** Reads files, all at once, for `lines`. */
  async load(versions: readonly (Version | null | undefined)[]): Promise<void> {
    const oids = unique(
      versions.flatMap((version) =>
        version?.kind === 'text' && !this.#lines.has(version.oid) ? version.oid : [],
      ),
    );
    if (oids.length === 0) return;
    for (const [at, content] of (await this.#fetch(oids)).entries())
      if (content) this.#lines.set(oids[at]!, new Lines(content.toString('latin1')));
  }

  /** A file that is absent, or is not text, has none. */
  lines(version: Version | null | undefined): Lines {
    return (version && this.#lines.get(version.oid)) ?? new Lines();
  }
}
