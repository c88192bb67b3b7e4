import { groupBy, unique } from '../model/collections.ts';
import type { Objects } from './objects.ts';
import { FILE_MODE, FOLDER_MODE, Tree, type Entry } from './tree.ts';

/** A file's new content, an object that git already has, or undefined to remove the file. */
export interface FileChange {
  path: string;
  to: string | Buffer | Entry | undefined;
}

function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** The files of one commit, or of none. Each folder is read at most once. */
export class CommitFiles {
  readonly objects: Objects;
  readonly commit: string | undefined;
  readonly #folders = new Map<string, Tree>();

  constructor(objects: Objects, commit: string | undefined) {
    this.objects = objects;
    this.commit = commit;
  }

  /** The content at each path; undefined where there is no file. */
  async read(paths: readonly string[]): Promise<(Buffer | undefined)[]> {
    if (this.commit) this.objects.expect(this.commit, paths);
    return this.objects.readFiles(await this.entries(paths));
  }

  async entries(paths: readonly string[]): Promise<(Entry | undefined)[]> {
    const places = paths.map(splitPath);
    await this.#loadFolders(places.map(([folder]) => folder));
    return places.map(([folder, name]) => this.#folders.get(folder)!.get(name));
  }

  /** Writes the trees that these changes lead to, and returns the root's id. */
  async writeTree(changes: readonly FileChange[]): Promise<string> {
    const folders = unique(changes.map((change) => splitPath(change.path)[0]));
    if (this.commit) this.objects.expect(this.commit, folders);
    await this.#loadFolders(['', ...folders]);
    return this.#writeFolder('', changes)?.oid ?? this.objects.write('tree', Buffer.alloc(0));
  }

  #writeFolder(folder: string, changes: readonly FileChange[]): Entry | undefined {
    const prefix = folder === '' ? '' : `${folder}/`;
    let tree = this.#folders.get(folder)!;
    for (const [name, below] of groupBy(changes, ({ path }) => path.slice(prefix.length).split('/', 1)[0]!)) {
      const deeper = below.filter(({ path }) => path !== prefix + name);
      const to = deeper.length > 0 ? this.#writeFolder(prefix + name, deeper) : below.at(-1)!.to;
      tree = tree.with(
        name,
        typeof to === 'string' || Buffer.isBuffer(to)
          ? { mode: FILE_MODE, oid: this.objects.write('blob', Buffer.from(to)) }
          : to,
      );
    }
    return tree.isEmpty ? undefined : { mode: FOLDER_MODE, oid: this.objects.write('tree', tree.toBuffer()) };
  }

  async #loadFolders(wanted: readonly string[]): Promise<void> {
    const folders = unique(wanted).filter((folder) => !this.#folders.has(folder));
    const inner = folders.filter((folder) => folder !== '');
    if (inner.length < folders.length) this.#folders.set('', await this.#readRoot());
    if (inner.length === 0) return;

    const entries = await this.entries(inner);
    const contents = await this.objects.readAll(
      entries.map((entry) => (entry?.mode === FOLDER_MODE ? entry.oid : undefined)),
    );
    for (const [at, content] of contents.entries()) {
      this.#folders.set(inner[at]!, content ? Tree.parse(content, this.objects.oidBytes) : Tree.empty());
    }
  }

  async #readRoot(): Promise<Tree> {
    if (this.commit === undefined) return Tree.empty();
    const tree = /^tree (\w+)\n/.exec((await this.objects.read(this.commit)).toString('latin1'))?.[1];
    return tree ? Tree.parse(await this.objects.read(tree), this.objects.oidBytes) : Tree.empty();
  }
}
