import { groupBy } from '../collections.ts';
import type { FindingContent } from './findings.ts';
import type { VerdictName } from './log.ts';
import type { Location } from './threads.ts';

/** Two findings are about one place if no more lines than this lie from one to the other. */
const NEAR_LINES = 3;
const MOST_PAIRS = 5000;

/** An open finding, with its location on the newest revision. */
export interface Candidate extends Location, Pick<FindingContent, 'category' | 'area'> {
  id: string;
  key: string;
  lineage: string;
  outdated: boolean;
}

export interface Agreement {
  /** The problems that more than one lineage has raised, each as its findings. */
  groups: string[][];
  /** The findings that only one has. */
  single: string[];
  pairs: { a: string; b: string; via: 'rule' | 'link' }[];
  /** The pairs that look alike, and that a person has told apart. */
  rejected: { a: string; b: string }[];
}

export const pairName = (a: string, b: string): string => [a, b].toSorted().join('/');

function looksSame(a: Candidate, b: Candidate): boolean {
  if (a.category !== b.category || a.file !== b.file || a.outdated || b.outdated) return false;
  if (a.file === null) return a.area !== null && a.area.toLowerCase() === b.area?.toLowerCase();
  if (a.line === null || b.line === null) return a.line === b.line;
  return a.side === b.side && a.line <= b.endLine! + NEAR_LINES && b.line <= a.endLine! + NEAR_LINES;
}

/** `decided` says, by `pairName`, which pairs a person has called the same problem or not. */
export function agreementAmong(
  findings: readonly Candidate[],
  decided: ReadonlyMap<string, boolean>,
): Agreement {
  const [pairs, rejected]: [Agreement['pairs'], Agreement['rejected']] = [[], []];
  const groupOf = new Map(findings.map(({ id }) => [id, id]));
  const rootOf = (id: string): string => {
    let root = id;
    while (groupOf.get(root) !== root) root = groupOf.get(root)!;
    groupOf.set(id, root);
    return root;
  };
  for (const [at, a] of findings.entries()) {
    for (const b of findings.slice(at + 1).filter(({ lineage }) => lineage !== a.lineage)) {
      const same = decided.size > 0 ? decided.get(pairName(a.key, b.key)) : undefined;
      if (!same && !looksSame(a, b)) continue;
      if (same === false) rejected.push({ a: a.id, b: b.id });
      else {
        // A thousand findings at one place are one group, and need not be a million pairs.
        if (same || pairs.length < MOST_PAIRS) pairs.push({ a: a.id, b: b.id, via: same ? 'link' : 'rule' });
        groupOf.set(rootOf(b.id), rootOf(a.id));
      }
    }
  }
  const groups = [...groupBy(groupOf.keys(), rootOf).values()];
  return {
    groups: groups.filter((group) => group.length > 1),
    single: groups.filter((group) => group.length === 1).flat(),
    pairs,
    rejected,
  };
}

export function suggestedVerdict(open: readonly Pick<FindingContent, 'severity'>[]): VerdictName {
  const has = (severity: FindingContent['severity']): boolean =>
    open.some((finding) => finding.severity === severity);
  return has('blocking') ? 'request-changes' : has('must') || has('question') ? 'comment' : 'approve';
}
