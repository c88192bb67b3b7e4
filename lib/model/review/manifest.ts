/** The `files.json` of a revision. Its folder holds, under their object ids, the contents that it names. */
import type { Edit } from '../diff/edits.ts';
import { isObjectId } from '../ids.ts';
import { asCount, asText, isObject, objectsIn, parseObject, type Json } from '../json.ts';

export const MANIFEST_NAME = 'files.json';
export const SUBMODULE_MODE = '160000';
export const SYMLINK_MODE = '120000';

/** A file on one side of a change. */
export interface Version {
  path: string;
  mode: string;
  oid: string;
  size: number;
  /** The content of a submodule, or of a file that is too large, is not kept. */
  kind: 'text' | 'binary' | 'large' | 'submodule';
}

export interface RevisionFile {
  old: Version | null;
  new: Version | null;
  /** `old` is the file that it was copied from, which is still there. */
  copied: boolean;
  edits: Edit[];
  /** Names what the author did to it, and stays the same through a rebase. */
  change: string;
}

export interface Manifest {
  files: RevisionFile[];
  /**
   * The files that earlier revisions changed and this one does not, as they are in its base.
   * They tell a change that the author dropped from one that the base has taken in.
   */
  untouched: { path: string; version: Version | null }[];
}

export const pathOf = (file: Pick<RevisionFile, 'old' | 'new'>): string => (file.new ?? file.old)!.path;

function asVersion(value: Json | undefined): Version | null {
  if (!isObject(value) || typeof value.path !== 'string' || !isObjectId(value.oid)) return null;
  const { path, oid, kind } = value;
  return {
    path,
    mode: /^\d{6}$/.exec(asText(value.mode) ?? '')?.[0] ?? '100644',
    oid,
    size: asCount(value.size) ?? 0,
    kind: kind === 'text' || kind === 'large' || kind === 'submodule' ? kind : 'binary',
  };
}

function isEdit(value: Json): value is Edit {
  return Array.isArray(value) && value.length === 4 && value.every((number) => asCount(number) !== null);
}

export function parseManifest(text: string): Manifest {
  const { files, untouched } = parseObject(text) ?? {};
  return {
    files: objectsIn(files)
      .map((file) => ({
        old: asVersion(file.old),
        new: asVersion(file.new),
        copied: file.copied === true,
        edits: Array.isArray(file.edits) ? file.edits.filter(isEdit) : [],
        change: asText(file.change) ?? '',
      }))
      .filter((file) => file.old ?? file.new),
    untouched: objectsIn(untouched).flatMap(({ path, version }) =>
      typeof path === 'string' ? [{ path, version: asVersion(version) }] : [],
    ),
  };
}
