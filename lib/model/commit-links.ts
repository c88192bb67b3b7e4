import { compareText, isOneOf } from './collections.ts';
import { isTime } from './event.ts';
import { isObjectId } from './ids.ts';
import { asText, isObject } from './json.ts';
import type { Registers } from './registers.ts';
import { isOpen, type Status } from './vocabulary.ts';

/** Weakest first. A commit that names one task twice does the stronger thing. */
export const COMMIT_ACTIONS = ['links', 'closes', 'reopens', 'reverts'] as const;
export type CommitAction = (typeof COMMIT_ACTIONS)[number];

/** What the register `commit/<sha>` holds. */
export type CommitFacts = {
  action: CommitAction;
  subject: string;
  time: string;
  /** The same for a commit and its amended, rebased and cherry-picked copies. */
  change: string;
  /** The branch on which it was first seen, if not the default one. */
  branch: string | null;
  /** How many commits the task had before it. Commit times, in seconds, are too coarse to order by. */
  position: number;
  /** Its message does not say so: it was recognised as the squash of a branch that did. */
  inferred: boolean;
};

export interface CommitLink extends CommitFacts {
  sha: string;
  /** It is on the default branch. */
  landed: boolean;
  /** The clone that amended, rebased or reset it away. */
  droppedBy: string | null;
}

export function foldCommitLinks(registers: Registers): CommitLink[] {
  const links = registers.members('commit').flatMap((sha): CommitLink[] => {
    const value = registers.get(`commit/${sha}`);
    if (!isObjectId(sha) || !isObject(value) || !isTime(value.time)) return [];
    return [
      {
        sha,
        action: isOneOf(COMMIT_ACTIONS, value.action) ? value.action : 'links',
        subject: asText(value.subject) ?? '',
        time: value.time,
        change: asText(value.change) ?? sha,
        branch: asText(value.branch),
        position: typeof value.position === 'number' ? value.position : 0,
        inferred: value.inferred === true,
        landed: registers.get(`landed/${sha}`) === true,
        droppedBy: asText(registers.get(`dropped/${sha}`)),
      },
    ];
  });
  return links.toSorted((a, b) => a.position - b.position || compareText(a.time, b.time));
}

/** The status to which a commit takes a task from `status`. */
export function statusAfter(
  status: Status,
  { action, landed }: Pick<CommitLink, 'action' | 'landed'>,
): Status {
  if (action === 'closes') return landed || status === 'done' ? 'done' : 'in-review';
  if (action === 'reopens') return status === 'in-progress' ? status : 'todo';
  // Until it lands, a revert has taken the code out of its own branch only.
  return action === 'reverts' && (status === 'in-review' || (landed && status === 'done')) ? 'todo' : status;
}

/** The status that a task's remaining commits add up to. */
export function statusFromLinks(links: readonly CommitLink[]): Status {
  return links.filter((link) => link.droppedBy === null).reduce<Status>(statusAfter, 'todo');
}

/** The commits that will close a task when they reach the default branch. */
export function pendingClosers(links: readonly CommitLink[]): CommitLink[] {
  const present = links.filter((link) => link.droppedBy === null);
  const lastUndoing = present.findLastIndex(
    ({ action, landed }) => action === 'reopens' || action === 'reverts' || (action === 'closes' && landed),
  );
  return present.slice(lastUndoing + 1).filter(({ action }) => action === 'closes');
}

/** The commit on another branch whose landing would close an open task, or reopen a done one. */
export function awaitingLanding(status: Status, links: readonly CommitLink[]): CommitLink | undefined {
  if (isOpen(status)) return pendingClosers(links).at(-1);
  const last = links.findLast(({ action, droppedBy }) => action !== 'links' && droppedBy === null);
  return status === 'done' && last?.action === 'reverts' && !last.landed ? last : undefined;
}
