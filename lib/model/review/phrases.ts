/** How the terminal and the page both word a review. */
import { byteSize } from '../words.ts';
import type { VerdictName } from './log.ts';
import { SYMLINK_MODE, type Version } from './manifest.ts';
import type { NextStep, ReviewState } from './standing.ts';

export const STATE_WORDS: Record<ReviewState, string> = {
  waiting: 'waiting for review',
  'changes-requested': 'changes requested',
  approved: 'approved',
};
export const VERDICT_WORDS: Record<VerdictName, string> = {
  approve: 'approved',
  'request-changes': 'requested changes to',
  comment: 'commented on',
};
export const NEXT_STEPS: Record<NextStep, string> = {
  review: 'review it',
  revise: 'make the changes',
  reply: 'answer comments',
  merge: 'merge it',
};

interface Described {
  status: string;
  old: Version | null;
  new: Version | null;
  collapsed: string | null;
  viewed: boolean;
  conflicted: boolean;
}

/** What there is to say of a file beside its lines. */
export function remarksOn({ status, old, new: now, collapsed, viewed, conflicted }: Described): string[] {
  const sides = [old, now].filter((version) => version !== null);
  const both = (words: (version: Version) => string): string => sides.map(words).join(' → ');
  const opaque = old?.oid === now?.oid ? undefined : sides.find(({ kind }) => kind !== 'text')?.kind;
  const remarks = [
    status === 'renamed' || status === 'copied'
      ? `${status} from ${old!.path}`
      : status !== 'modified' && status,
    sides.some(({ mode }) => mode === SYMLINK_MODE) && 'symlink',
    old && now
      ? old.mode !== now.mode && `mode ${both(({ mode }) => mode)}`
      : now?.mode === '100755' && 'executable',
    opaque === 'submodule' && `submodule ${both(({ oid }) => oid.slice(0, 12))}`,
    opaque &&
      opaque !== 'submodule' &&
      `${opaque === 'large' ? 'too large to keep' : 'binary'}, ${both(({ size }) => byteSize(size))}`,
    collapsed && `${collapsed}, so collapsed`,
    conflicted && 'a conflict with the base was settled here',
    viewed && 'viewed',
  ];
  return remarks.filter((remark) => typeof remark === 'string');
}
