import { agreementAmong, suggestedVerdict, type Agreement } from '../../model/review/agreement.ts';
import {
  isOpenFinding,
  SEVERITIES,
  type Decisions,
  type FindingContent,
  type Lineage,
} from '../../model/review/findings.ts';
import type { VerdictName } from '../../model/review/log.ts';
import { placeAll, type Placed } from '../placing.ts';
import type { DecidedFinding, Review } from '../review.ts';
import { placeOfFinding } from '../threads.ts';

/** A finding, placed on the newest revision. */
export interface Finding
  extends Placed, Omit<FindingContent, 'location'>, Pick<Decisions, 'status' | 'reason'> {
  id: string;
  key: string;
  lineage: string;
  number: number;
  author: string;
  /** Neither resolved by a report, nor marked as fixed or won't-fix. */
  open: boolean;
  /** The reason that a report gave. */
  resolved: string | null;
  /** Whether `comment` is a person's text, in place of the report's. */
  edited: boolean;
  /** The id of the task that was made of it. */
  task: string | null;
  private: boolean;
}

export interface LineageSummary {
  name: string;
  reports: { number: number; author: string; time: string; revision: number | null; summary: string }[];
  /** The author has changed the code since its last report. */
  outdated: boolean;
  open: number;
  total: number;
}

export interface Assessment {
  lineages: LineageSummary[];
  /** Null with fewer than two lineages. */
  agreement: Agreement | null;
  /** Null with no report. */
  suggestedVerdict: VerdictName | null;
}

/** Open ones first, and the gravest of those. */
export async function placeFindings(review: Review, findings: readonly DecidedFinding[]): Promise<Finding[]> {
  if (findings.length === 0) return [];
  const { view } = review;
  const placed = await placeAll(review, findings.map(placeOfFinding), review.revision().id);
  const shown = findings.map((finding, at): Finding => {
    const { id, key, lineage, number, title, severity, category, area, why, effect, resolved, decisions } =
      finding;
    const task = decisions.task === null ? undefined : view.index.rowOf(decisions.task);
    return {
      id,
      key,
      lineage,
      number,
      author: finding.report.author,
      title,
      severity,
      category,
      ...placed[at]!,
      area,
      why,
      effect,
      comment: decisions.comment?.text ?? finding.comment,
      edited: decisions.comment?.pinned === false,
      open: isOpenFinding(finding, decisions),
      resolved,
      status: decisions.status,
      reason: decisions.reason,
      task: task !== undefined && view.index.isLive(task) ? view.id(task) : null,
      private: finding.report.local,
    };
  });
  return shown.toSorted(
    (a, b) =>
      Number(b.open) - Number(a.open) || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

/** What people have said of pairs of findings, by `pairName`. */
function decidedPairs({ parts }: Review): Map<string, boolean> {
  return new Map(
    parts.flatMap(({ registers }) =>
      registers.records('finding-pair').map(([name, { same }]) => [name, same === true] as const),
    ),
  );
}

export function agreementOf(review: Review, findings: readonly Finding[]): Agreement {
  const open = findings
    .filter((finding) => finding.open)
    .map((finding) => ({ ...finding, outdated: finding.anchor === 'outdated' }));
  return agreementAmong(open, decidedPairs(review));
}

export function assessmentOf(review: Review, findings: readonly Finding[]): Assessment {
  const summaryOf = ({ name, reports }: Lineage): LineageSummary => {
    const own = findings.filter(({ lineage }) => lineage === name);
    return {
      name,
      reports: reports.map(({ author, time, revision, summary }, at) => ({
        number: at + 1,
        author,
        time,
        revision: review.revisionWithId(revision)?.number ?? null,
        summary,
      })),
      outdated: review.revisionWithId(reports.at(-1)!.revision)?.change !== review.revision().change,
      open: own.filter(({ open }) => open).length,
      total: own.length,
    };
  };
  const { lineages } = review;
  return {
    lineages: lineages.map(summaryOf),
    agreement: lineages.length > 1 ? agreementOf(review, findings) : null,
    suggestedVerdict: lineages.length > 0 ? suggestedVerdict(findings.filter(({ open }) => open)) : null,
  };
}
