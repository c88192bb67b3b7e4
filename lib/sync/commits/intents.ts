import { commitsBetween } from '../../git/log.ts';
import { askGit } from '../../git/process.ts';
import { COMMIT_ACTIONS, type CommitAction } from '../../model/commit-links.ts';
import { UID_PREFIX_LENGTH } from '../../model/ids.ts';
import { parseReverts, parseTrailers, type Revert } from '../../model/trailers.ts';
import { findId } from '../../store/resolve-id.ts';
import type { View } from '../../store/view.ts';
import type { Commit } from './scan.ts';

/** What a commit means for one task. */
export interface Intent {
  action: CommitAction;
  /** It says so because it squashes a commit that did. */
  squashed: boolean;
  inferred?: boolean;
}

const OPPOSITES: Partial<Record<CommitAction, CommitAction>> = { closes: 'reverts', reverts: 'closes' };

/** The commits whose changes a revert takes out, oldest first. Reverting a merge names only the merge. */
function revertedBy({ repository }: View, { commit, mainline }: Revert): string[] {
  const sha =
    commit.length >= 40
      ? commit
      : askGit(repository, ['rev-parse', '--verify', '--quiet', `${commit}^{commit}`]);
  if (sha === undefined) return [];
  return mainline === undefined ? [sha] : commitsBetween(repository, [mainline], [sha]).toReversed();
}

/** What a commit's message means for each task, by row, and the ids in it that name none. */
export function intentsOf(
  view: View,
  commit: Commit,
  isFresh: boolean,
): { intents: Map<number, Intent>; unknown: string[] } {
  const { index } = view;
  const [intents, unknown] = [new Map<number, Intent>(), [] as string[]];
  for (const sha of parseReverts(commit.message).flatMap((revert) => revertedBy(view, revert))) {
    for (const row of index.withCommit(sha).filter((one) => index.isLive(one))) {
      const action = OPPOSITES[index.task(row).commits.find((link) => link.sha === sha)!.action];
      if (action) intents.set(row, { action, squashed: false });
    }
  }
  for (const { action, ids, squashed } of parseTrailers(commit.message)) {
    const rows = ids.map((id) => findId(index, id));
    if (rows.includes(undefined)) unknown.push(ids.join(' '));
    else {
      // A task made after the commit has only come to have that id. A uid's prefix is no such accident.
      const isMeant = (row: number | undefined, at: number): boolean =>
        isFresh ||
        view.date('created', row!) < commit.time + 1000 ||
        ids[at]!.includes(index.uidOf(row!).slice(0, UID_PREFIX_LENGTH));
      for (const row of rows.filter(isMeant)) {
        const known = intents.get(row!)?.action ?? 'links';
        if (COMMIT_ACTIONS.indexOf(action) >= COMMIT_ACTIONS.indexOf(known))
          intents.set(row!, { action, squashed });
      }
    }
  }
  return { intents, unknown };
}
