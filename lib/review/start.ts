import * as v from 'valibot';
import { isAncestor } from '../git/branches.ts';
import { withWorkingTree } from '../git/working-tree.ts';
import { NexusError } from '../model/errors.ts';
import { standingOf } from '../model/review/standing.ts';
import { houseActor } from '../store/context.ts';
import { startedOnBranch } from '../store/current-task.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { refreshNotes } from '../store/remote/notes.ts';
import { read } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import { write } from '../store/write.ts';
import * as inputs from '../tasks/inputs.ts';
import { capture } from './capture.ts';
import { reviewIn } from './changing.ts';
import { endsOf, type Ends } from './ends.ts';
import { record } from './record.ts';
import { summaryOf, type ReviewSummary } from './summary.ts';

export interface Started extends ReviewSummary {
  /** False if the change was as the newest revision has it, in which case there is no new one. */
  changed: boolean;
}

const startInput = v.strictObject({
  id: inputs.taskId(),
  base: v.optional(inputs.name('base')),
  head: v.optional(inputs.name('head')),
  uncommitted: inputs.flag(),
  private: inputs.flag(),
});

function endsIn(view: View, row: number, input: v.InferOutput<typeof startInput>): Ends {
  const { repository, index, context } = view;
  const [id, task, here] = [view.id(row), index.task(row), startedOnBranch(repository, index)];
  const previous = standingOf(task)?.current;
  const ends = endsOf(repository, {
    ...input,
    id,
    branch: task.branch,
    isOthersBranch: here.length > 0 && !here.includes(row),
    previous,
  });
  const isOthers =
    previous && previous.head !== ends.head && previous.author !== houseActor(context, repository).name;
  if (
    !isOthers ||
    input.head !== undefined ||
    input.uncommitted ||
    !isAncestor(repository, ends.head, previous.head)
  )
    return ends;
  throw new NexusError(
    'outdated',
    `${ends.branch ?? 'HEAD'} is behind revision ${previous.number}, which ${previous.author} recorded`,
    'Pull it first. To record the older commit all the same, add --head HEAD.',
  );
}

/** Records the next revision of a task's change. It touches neither the checkout nor git's index. */
export const startReview = defineOperation({
  name: 'review start',
  input: startInput,
  surfaces: EVERY_SURFACE,
  async run(context, input): Promise<Started> {
    const { uncommitted } = input;
    const { uid, ends, repository } = await read(context, (view) => {
      const row = view.resolve(input.id);
      return { uid: view.index.uidOf(row), ends: endsIn(view, row, input), repository: view.repository };
    });
    const captured = uncommitted
      ? await withWorkingTree(repository, (scratch, tree) => capture(scratch, ends.base, tree))
      : await capture(repository, ends.base, ends.head);
    if (captured.files.length === 0) {
      throw new NexusError(
        'empty_change',
        `there is nothing to review: ${ends.branch ?? ends.head.slice(0, 12)} changes no file against ${ends.onto}`,
        `${uncommitted ? '' : 'Commit your work, or add --uncommitted. '}--base REF names another base.`,
      );
    }
    const started = await write(context, { operation: 'review start' }, async (transaction) => {
      const review = await reviewIn(transaction, uid);
      const local = input.private || uncommitted || transaction.index.isPrivate(review.row);
      // The files are changed on the way, and this may run again.
      const files = captured.files.map((file) => ({ ...file }));
      const changed = await record(transaction, review, {
        files,
        contents: new Map(captured.contents),
        ends,
        uncommitted,
        local,
      });
      return { ...summaryOf(transaction.view, review.row, review.viewer)!, changed };
    });
    if (started.verdicts.length > 0) await refreshNotes(context);
    return started;
  },
});
