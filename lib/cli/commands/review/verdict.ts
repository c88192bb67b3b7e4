import { isOneOf } from '../../../model/collections.ts';
import { VERDICTS } from '../../../model/review/log.ts';
import { isOpen } from '../../../model/vocabulary.ts';
import { giveVerdict } from '../../../review/verdict.ts';
import { defineCommand } from '../../command.ts';
import { contentOf, idAnd } from '../../input.ts';
import { usageError } from '../../parse.ts';
import { reviewRow, stateText } from '../../render/standing.ts';
import { counted } from '../../../model/words.ts';
import { BODY_OPTIONS, EXAMPLE_ID, REVISION_OPTION } from './options.ts';

const VERBS: Record<string, string> = {
  approve: 'Approved',
  'request-changes': 'Requested changes to',
  comment: 'Commented on',
};

export const verdict = defineCommand({
  summary: 'Approve, request changes or comment, and publish your drafts',
  usage: [`[ID] ${VERDICTS.join('|')} [OPTIONS]`],
  description:
    '`request-changes` sends the task back to in-progress. A verdict goes stale with a new revision, unless that is only a rebase.',
  arity: [1, 2],
  completes: ['id', VERDICTS],
  options: { ...BODY_OPTIONS, ...REVISION_OPTION },
  examples: [
    [`nexus review verdict ${EXAMPLE_ID} request-changes -m "It still loops on Safari."`, 'Send it back'],
    [`nexus review verdict ${EXAMPLE_ID} approve --revision 2`, 'Approve the revision that you read'],
  ],
  async run(call) {
    const {
      context,
      args,
      options,
      screen: { style },
    } = call;
    const [id, typed] = idAnd(1, args);
    const name = typed!.toLowerCase().replace('_', '-');
    if (args.length === 1 && !isOneOf(VERDICTS, name))
      throw usageError('review verdict', `give the verdict too: ${VERDICTS.join(', ')}`);
    const judged = await giveVerdict.invoke(context, {
      id,
      verdict: name,
      text: await contentOf('review verdict', call),
      revision: options.revision,
    });
    const drafts = judged.published > 0 ? `, with ${counted(judged.published, 'comment')}` : '';
    return {
      json: judged,
      text: () =>
        `${style.bold(`${VERBS[name]} revision ${judged.on}`)}${drafts}\n${style.cyan(judged.id)}  ${judged.status}${style.dim(' · ')}${stateText(judged, style)}`,
      rows: () => [reviewRow(judged)],
      hints: [
        ...(judged.private
          ? [
              `Revision ${judged.on} is private, so nobody else sees this verdict. --revision names a shared one.`,
            ]
          : []),
        ...(isOpen(judged.status)
          ? []
          : [`The task stays ${judged.status}. To open it again: nexus reopen ${judged.id}`]),
      ],
    };
  },
});
