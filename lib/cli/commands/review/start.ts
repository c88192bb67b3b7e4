import { safeLine } from '../../../model/safe-text.ts';
import { isOpen } from '../../../model/vocabulary.ts';
import { startReview, type Started } from '../../../review/start.ts';
import { defineCommand } from '../../command.ts';
import { idAnd } from '../../input.ts';
import { reviewRow, sourceOf, standingLines } from '../../render/standing.ts';
import { EXAMPLE_ID } from './options.ts';

function hintsFor({ id, changed, revision, status, verdicts }: Started): string[] {
  if (!changed)
    return status === 'in-progress'
      ? [`To ask for another look at it as it is: nexus status ${id} in-review`]
      : [];
  const stale = verdicts
    .filter((verdict) => verdict.stale && verdict.verdict === 'approve')
    .map(({ author }) => author);
  return [
    revision.private
      ? 'Its code, and what is said of it, stay in this clone.'
      : 'Its files are stored with the task now, so whoever gets the tasks gets them too, at your next push.',
    ...(isOpen(status) ? [] : [`The task stays ${status}. To open it again: nexus status ${id} in-review`]),
    ...(stale.length > 0 ? [`The approval by ${stale.join(' and ')} is for an earlier revision.`] : []),
  ];
}

export const start = defineCommand({
  summary: 'Record the next revision of a task’s change, and put the task in review',
  usage: ['[ID] [OPTIONS]'],
  description:
    'The change is the task’s branch, or else HEAD, against its merge base with origin/HEAD, main or master. The files that it touches are shared with the task. If nothing has changed, no revision is made.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    base: { type: 'text', value: 'REF', describe: 'Compare with the merge base of REF' },
    head: { type: 'text', value: 'REF', describe: 'Record REF, not the task’s branch' },
    uncommitted: {
      type: 'flag',
      describe: 'With staged, unstaged and untracked work; it stays in this clone',
    },
    private: { type: 'flag', describe: 'Keep the revision in this clone' },
  },
  examples: [
    [`nexus review start ${EXAMPLE_ID}`, 'Ask for a review, or record the next revision'],
    ['nexus review start --uncommitted', 'Look over what is on disk'],
  ],
  async run({ context, args, options: { base, head, uncommitted, private: isPrivate }, screen }) {
    const started = await startReview(context, {
      id: idAnd(0, args)[0],
      base,
      head,
      uncommitted,
      private: isPrivate,
    });
    const { id, changed, revision, verdicts } = started;
    const { style } = screen;
    const heading = changed
      ? `${style.bold(`Recorded revision ${revision.number}`)} of ${style.cyan(id)}`
      : style.dim(
          `Nothing to record: ${safeLine(sourceOf(revision))} is as revision ${revision.number} has it`,
        );
    return {
      json: started,
      text: () =>
        [
          heading,
          ...standingLines(
            { revisions: [revision], verdicts: verdicts.map((one) => ({ ...one, text: '' })) },
            screen,
          ),
        ].join('\n'),
      rows: () => [[...reviewRow(started), changed ? 'recorded' : 'unchanged']],
      hints: hintsFor(started),
    };
  },
});
