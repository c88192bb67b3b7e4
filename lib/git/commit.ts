import type { CommitFiles, FileChange } from './commit-files.ts';
import { signature, type Identity } from './identity.ts';

/** From this many files on, one pack from `git fast-import` beats a synced loose object for each. */
const BULK_FILES = 48;

export interface NewCommit {
  parents: string[];
  author: Identity;
  time: number;
  message: string;
  changes: Iterable<FileChange>;
  /** About how many changes there are, as they may be made only while they are written. */
  changeCount: number;
  /** Work to do once the changes are handed over, while git or the disk finishes with them. */
  meanwhile?: () => void;
}

/** Durably writes a commit that holds the files of `base` with some changes. It moves no ref. */
export async function writeCommit(base: CommitFiles, commit: NewCommit): Promise<string> {
  const { objects } = base;
  const { parents, author, time, message } = commit;
  const who = signature(author, time);
  // fast-import starts from the first parent's files, so it cannot write a commit that disowns its base.
  if (commit.changeCount >= BULK_FILES && parents[0] === base.commit) {
    return (await import('./fast-import.ts')).importCommit(objects.repository, commit, who);
  }
  const tree = await base.writeTree([...commit.changes]);
  const headers = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${who}`,
    `committer ${who}`,
  ];
  const oid = objects.write('commit', Buffer.from(`${headers.join('\n')}\n\n${message}`));
  commit.meanwhile?.();
  await objects.flush();
  return oid;
}
