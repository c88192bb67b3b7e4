import { unique } from '../model/collections.ts';
import { linesOf } from '../model/diff/edits.ts';
import type { Manifest, Version } from '../model/review/manifest.ts';

/**
 * Code is held in latin1, a character for each byte, so that a file in any encoding is compared and rewritten exactly.
 * This turns it into text to show.
 */
export function decode(bytes: string): string {
  return /[\x80-\xff]/.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}

export function encode(text: string): string {
  return Buffer.from(text).toString('latin1');
}

type Fetch = (oids: string[]) => Promise<(Buffer | undefined)[]>;

/** The files of one revision. */
export class Code {
  readonly manifest: Manifest;
  readonly #fetch: Fetch;
  readonly #lines: Map<string, string[]>;

  /** Revisions share most of their contents, so they may share what is `known` of them. */
  constructor(manifest: Manifest, fetch: Fetch, known = new Map<string, string[]>()) {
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
      if (content) this.#lines.set(oids[at]!, linesOf(content.toString('latin1')));
  }

  /** A file that is absent, or is not text, has none. */
  lines(version: Version | null | undefined): string[] {
    return (version && this.#lines.get(version.oid)) ?? [];
  }
}
