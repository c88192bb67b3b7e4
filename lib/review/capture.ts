/** Reads a change out of the repository, as a revision stores it. */
import { CatFile } from '../git/cat-file.ts';
import { changedFiles, editsByObjects, sizesOf, type ChangedFile, type PathEntry } from '../git/code-diff.ts';
import { CommitFiles } from '../git/commit-files.ts';
import { withObjects } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { FOLDER_MODE } from '../git/tree.ts';
import { unique } from '../model/collections.ts';
import { diffLines, type Edit } from '../model/diff/edits.ts';
import { Lines } from '../model/diff/lines.ts';
import { NexusError } from '../model/errors.ts';
import { LIMITS, MIB } from '../model/limits.ts';
import { SUBMODULE_MODE, type Manifest, type RevisionFile, type Version } from '../model/review/manifest.ts';
import { digest } from '../store/seal.ts';
import { encode } from './code.ts';

/** Git's own test: a file is binary if it has a NUL this near its start. */
const SNIFFED_BYTES = 8000;

export interface Captured {
  files: RevisionFile[];
  /** By object id. */
  contents: Map<string, Buffer>;
}

function tooLarge(what: string): NexusError {
  return new NexusError(
    'too_large',
    `the change has ${what}`,
    'Check the base, which --base REF names. Or split the change, or ignore what it generates.',
  );
}

class Blobs {
  readonly contents = new Map<string, Buffer>();
  readonly #repository: Repository;
  readonly #sizes: Map<string, number>;
  readonly #kept: string[];

  constructor(repository: Repository, entries: readonly (PathEntry | undefined)[]) {
    this.#repository = repository;
    const oids = unique(
      entries.flatMap((entry) => (entry && entry.mode !== SUBMODULE_MODE ? entry.oid : [])),
    );
    this.#sizes = sizesOf(repository, oids);
    this.#kept = oids.filter((oid) => this.#sizes.get(oid)! <= LIMITS.revisionFileBytes);
    const total = this.#kept.reduce((sum, oid) => sum + this.#sizes.get(oid)!, 0);
    if (total > LIMITS.revisionBytes)
      throw tooLarge(
        `${Math.ceil(total / MIB)} MiB of files, and the limit is ${LIMITS.revisionBytes / MIB}`,
      );
  }

  async read(): Promise<void> {
    const catFile = new CatFile(this.#repository);
    try {
      const objects = await Promise.all(this.#kept.map((oid) => catFile.read(oid)));
      for (const [at, { content }] of objects.entries()) this.contents.set(this.#kept[at]!, content);
    } finally {
      await catFile.close();
    }
  }

  versionOf(entry: PathEntry | undefined): Version | null {
    if (!entry) return null;
    const { path, mode, oid } = entry;
    const content = this.contents.get(oid);
    const kind =
      mode === SUBMODULE_MODE
        ? 'submodule'
        : !content
          ? 'large'
          : content.subarray(0, SNIFFED_BYTES).includes(0)
            ? 'binary'
            : 'text';
    return { path, mode, oid, size: this.#sizes.get(oid) ?? 0, kind };
  }
}

function fileOf(changed: ChangedFile, blobs: Blobs, gitEdits: Map<string, Edit[]>): RevisionFile {
  const [source, now] = [blobs.versionOf(changed.old), blobs.versionOf(changed.new)];
  // Every empty file is a copy of any other.
  const old = changed.copied && now?.size === 0 ? null : source;
  const lines = (version: Version | null): Lines =>
    new Lines(blobs.contents.get(version?.oid ?? '')?.toString('latin1'));
  const hasEdits =
    old?.oid !== now?.oid && [old, now].every((version) => !version || version.kind === 'text');
  return {
    old,
    new: now,
    copied: changed.copied && old !== null,
    edits: hasEdits ? (gitEdits.get(`${old?.oid}..${now?.oid}`) ?? diffLines(lines(old), lines(now))) : [],
    change: digest(JSON.stringify([old, now, changed.copied])),
  };
}

/** `head` is a commit or a tree. */
export async function capture(repository: Repository, base: string, head: string): Promise<Captured> {
  const changed = changedFiles(repository, base, head);
  if (changed.length > LIMITS.revisionFiles)
    throw tooLarge(`${changed.length} files, and the limit is ${LIMITS.revisionFiles}`);
  const blobs = new Blobs(
    repository,
    changed.flatMap((file) => [file.old, file.new]),
  );
  const [edits] = await Promise.all([
    editsByObjects(repository, base, head, LIMITS.revisionFileBytes),
    blobs.read(),
  ]);
  return { files: changed.map((file) => fileOf(file, blobs, edits)), contents: blobs.contents };
}

/** The files that an earlier revision names and this one does not, as they are in `base`. It adds their contents to `captured`. */
export async function captureUntouched(
  repository: Repository,
  base: string,
  earlier: Manifest,
  captured: Captured,
): Promise<Manifest['untouched']> {
  const pathsIn = (files: RevisionFile[]): string[] =>
    files.flatMap((file) =>
      [file.copied ? null : file.old, file.new].flatMap((version) => version?.path ?? []),
    );
  const touched = new Set(pathsIn(captured.files));
  const paths = unique([...pathsIn(earlier.files), ...earlier.untouched.map(({ path }) => path)]).filter(
    (path) => !touched.has(path),
  );
  if (paths.length === 0) return [];
  const found = await withObjects(repository, base, (objects) =>
    new CommitFiles(objects, base).entries(paths.map(encode)),
  );
  const entries = found.map((entry, at) =>
    entry && entry.mode !== FOLDER_MODE ? { path: paths[at]!, ...entry } : undefined,
  );
  const blobs = new Blobs(repository, entries);
  await blobs.read();
  for (const [oid, content] of blobs.contents) captured.contents.set(oid, content);
  return entries.map((entry, at) => ({ path: paths[at]!, version: blobs.versionOf(entry) }));
}
