import * as v from 'valibot';
import { NexusError } from '../../model/errors.ts';
import type { Lineage } from '../../model/review/findings.ts';
import { findingBlock } from '../../model/review/report-text.ts';
import { defineOperation, EVERY_SURFACE } from '../../store/operation.ts';
import * as inputs from '../../tasks/inputs.ts';
import { readReview, type Review } from '../review.ts';
import { changesBetweenReports, type FindingChange } from './changes.ts';
import { placeFindings, type Finding } from './findings.ts';

const lineageInput = () => ({ id: inputs.taskId(), lineage: v.optional(inputs.name('lineage')) });

/** The lineage that the viewer last reported in. */
export function ownLineage({ lineages, viewer }: Review): Lineage | undefined {
  const lastOwn = ({ reports }: Lineage): number =>
    reports.findLast(({ author }) => author === viewer)?.order ?? -1;
  return lineages
    .filter((lineage) => lastOwn(lineage) >= 0)
    .toSorted((a, b) => lastOwn(a) - lastOwn(b))
    .at(-1);
}

/** By default the viewer's own, or else the first. */
function lineageNamed(review: Review, name: string | undefined): Lineage {
  const { lineages, id } = review;
  const found =
    name === undefined
      ? (ownLineage(review) ?? lineages[0])
      : lineages.find((lineage) => lineage.name === name.toLowerCase());
  if (found) return found;
  throw lineages.length === 0
    ? new NexusError(
        'not_found',
        `${id} has no report`,
        `Submit one with \`nexus review submit ${id} --file REPORT\`.`,
      )
    : new NexusError(
        'not_found',
        `${id} has no lineage '${name}'`,
        `It has ${lineages.map((lineage) => lineage.name).join(', ')}`,
      );
}

/** The findings of every lineage, or of one, each with what its lineage's last report did to it. */
export const listFindings = defineOperation({
  name: 'review findings',
  input: v.strictObject({ ...lineageInput(), open: inputs.flag() }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    readReview(
      context,
      input.id,
      async (review): Promise<(Finding & { change: FindingChange['change'] | null })[]> => {
        const lineages =
          input.lineage === undefined ? review.lineages : [lineageNamed(review, input.lineage)];
        const changes = new Map<string, FindingChange['change']>();
        for (const lineage of lineages.filter(({ reports }) => reports.length > 1)) {
          const count = lineage.reports.length;
          for (const { id, change } of await changesBetweenReports(review, lineage, count - 1, count))
            changes.set(id, change);
        }
        const findings = await placeFindings(
          review,
          lineages.flatMap((lineage) => review.findingsAfter(lineage)),
        );
        return findings
          .filter(({ open }) => open || !input.open)
          .map((finding) => Object.assign(finding, { change: changes.get(finding.id) ?? null }));
      },
    ),
});

/** What is new, changed, resolved or reopened between two reports of a lineage; by default its last two. */
export const compareReports = defineOperation({
  name: 'review findings',
  input: v.strictObject({
    ...lineageInput(),
    from: v.optional(inputs.count('the report')),
    to: v.optional(inputs.count('the report')),
  }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    readReview(context, input.id, (review) => {
      const lineage = lineageNamed(review, input.lineage);
      const count = lineage.reports.length;
      const { to = count, from = Math.max(0, to - 1) } = input;
      if (Math.max(from, to) > count)
        throw new NexusError(
          'not_found',
          `${lineage.name} has no report ${Math.max(from, to)}: its last is ${count}`,
          `Run \`nexus review status ${review.id}\` to see them.`,
        );
      if (from > to)
        throw new NexusError(
          'invalid_input',
          `report ${from} comes after report ${to}`,
          `Use --from ${to} --to ${from}.`,
        );
      return changesBetweenReports(review, lineage, from, to);
    }),
});

/** A lineage's last summary and its unresolved findings, at their places in the newest revision, to edit into the next report. */
export const draftReport = defineOperation({
  name: 'review findings',
  input: v.strictObject(lineageInput()),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    readReview(context, input.id, async (review): Promise<{ lineage: string; markdown: string }> => {
      const whole = lineageNamed(review, input.lineage);
      // A report on a shared revision is shared, so it must not start from private ones.
      const lineage = {
        ...whole,
        reports: whole.reports.filter(({ local }) => !local || review.revision().private),
      };
      const numbers = new Map(review.findingsAfter(whole).map(({ key, number }) => [key, number]));
      const stored = review.findingsAfter(lineage).filter(({ resolved }) => resolved === null);
      const placed = new Map((await placeFindings(review, stored)).map((finding) => [finding.key, finding]));
      const blocks = stored.map((finding) =>
        findingBlock({
          ...finding,
          number: numbers.get(finding.key)!,
          location: finding.location && placed.get(finding.key)!,
        }),
      );
      return {
        lineage: lineage.name,
        markdown: `${[lineage.reports.at(-1)?.summary ?? '', ...blocks].join('\n\n').trim()}\n`,
      };
    }),
});
