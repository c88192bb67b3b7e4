/** What people decide about findings. No report changes any of it. */
import * as v from 'valibot';
import { NexusError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { pairName, type Agreement } from '../../model/review/agreement.ts';
import { FINDING_STATUSES, isOpenFinding } from '../../model/review/findings.ts';
import { defineMutation } from '../../store/mutation.ts';
import * as inputs from '../../tasks/inputs.ts';
import { reviewIn, setIn } from '../changing.ts';
import { findingNamed } from '../threads.ts';
import { agreementOf, placeFindings, type Finding } from './findings.ts';

export const setFindingStatus = defineMutation({
  name: 'review finding',
  input: v.pipe(
    v.strictObject({
      id: inputs.taskId(),
      finding: inputs.name('finding'),
      status: inputs.choice('status of a finding', FINDING_STATUSES),
      reason: v.optional(inputs.filledText('reason', LIMITS.commentCharacters)),
    }),
    v.check(({ status, reason }) => status !== 'wontfix' || reason !== undefined, 'wontfix needs a reason'),
  ),
  async apply(transaction, { id, finding, status, reason = null }): Promise<Finding> {
    const before = await reviewIn(transaction, id);
    const { key, report, decisions } = findingNamed(before, finding);
    if (decisions.status !== status || decisions.reason !== reason)
      setIn(transaction, before, report.local, { [`finding-status/${key}`]: { status, reason } });
    const review = await reviewIn(transaction, id);
    return (await placeFindings(review, [findingNamed(review, finding)]))[0]!;
  },
});

const pairing = (name: string, same: boolean) =>
  defineMutation({
    name: `review ${name}`,
    input: v.strictObject({ id: inputs.taskId(), a: inputs.name('finding'), b: inputs.name('finding') }),
    async apply(transaction, input): Promise<Agreement> {
      const before = await reviewIn(transaction, input.id);
      const [a, b] = [findingNamed(before, input.a), findingNamed(before, input.b)];
      const refuse = (problem: string): NexusError =>
        new NexusError(
          'invalid_input',
          problem,
          `Name two open findings of different lineages, from \`nexus review findings ${before.id}\`.`,
        );
      const closed = [a, b].find((finding) => !isOpenFinding(finding, finding.decisions));
      if (closed) throw refuse(`${closed.id} is not open`);
      if (a.lineage === b.lineage) throw refuse(`${a.id} and ${b.id} are of one lineage`);

      setIn(transaction, before, a.local || b.local, {
        [`finding-pair/${pairName(a.key, b.key)}`]: { same },
      });
      const review = await reviewIn(transaction, input.id);
      return agreementOf(review, await placeFindings(review, review.findings));
    },
  });

/** Says that two findings of different lineages are the same problem, or that they are not. */
export const linkFindings = pairing('link', true);
export const unlinkFindings = pairing('unlink', false);
