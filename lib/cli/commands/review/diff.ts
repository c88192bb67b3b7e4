import { safeLine } from '../../../model/safe-text.ts';
import { reviewDiff } from '../../../review/diff.ts';
import { markViewed } from '../../../review/mark-viewed.ts';
import { defineCommand } from '../../command.ts';
import { idAnd } from '../../input.ts';
import { diffText, statText } from '../../render/review-diff.ts';
import { counted } from '../../../model/words.ts';
import { EXAMPLE_ID, REVISION_OPTION } from './options.ts';

export const diff = defineCommand({
  summary: 'Show a revision with its threads, or what changed between two',
  usage: ['[ID] [OPTIONS]'],
  description:
    'Between two revisions it shows only what the author changed, and not what a rebase brought in.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    from: { type: 'number', value: 'N', describe: 'Since revision N (default: the base)' },
    to: { type: 'number', value: 'M', describe: 'Revision M (default: the newest)' },
    file: {
      type: 'repeated',
      value: 'PATH',
      describe: 'Only this file, even if it is collapsed',
      completes: 'path',
    },
    context: { type: 'number', short: 'U', value: 'N', describe: 'Lines around each change (default: 3)' },
    stat: { type: 'flag', describe: 'Only the files' },
    'no-threads': { type: 'flag', describe: 'Leave the threads out' },
  },
  examples: [
    [`nexus review diff ${EXAMPLE_ID}`, 'The whole change'],
    [`nexus review diff ${EXAMPLE_ID} --from 1`, 'What is new since you read revision 1'],
  ],
  async run({ context, args, options, screen }) {
    const { from, to, file: files, context: lines, stat } = options;
    const words = screen.isTerminal || screen.wantsJson;
    const result = await reviewDiff(context, {
      id: idAnd(0, args)[0],
      from,
      to,
      files,
      context: lines,
      stat,
      words,
      threads: !options['no-threads'],
    });
    const collapsed = stat ? undefined : result.files.find((file) => file.collapsed);
    return {
      json: result,
      text: () => (stat ? statText : diffText)(result, screen),
      ...(stat && {
        rows: () =>
          result.files.map(({ path, status, added, removed, viewed }) => [
            path,
            status,
            String(added),
            String(removed),
            viewed ? 'viewed' : '',
          ]),
      }),
      hints: collapsed ? [`To open a collapsed file, add --file ${collapsed.path}`] : [],
    };
  },
});

export const viewed = defineCommand({
  summary: 'Mark files as viewed, until the author changes them',
  usage: ['ID [PATH...] [OPTIONS]'],
  description: 'The marks are yours, and stay in this clone. With no path it lists them.',
  arity: [1, Infinity],
  completes: ['id', 'path'],
  options: {
    all: { type: 'flag', describe: 'Every file' },
    unset: { type: 'flag', describe: 'Take the marks away' },
    ...REVISION_OPTION,
  },
  examples: [[`nexus review viewed ${EXAMPLE_ID} src/login.ts`, 'Tick a file off']],
  async run({ context, args: [id, ...files], options: { all, unset, revision }, screen: { style } }) {
    const marks = await markViewed(context, { id: id!, files, all, viewed: !unset, revision });
    const count = marks.filter((mark) => mark.viewed).length;
    const lines = marks.map((mark) =>
      mark.viewed
        ? `${style.green('✓')} ${style.dim(safeLine(mark.path))}`
        : `${style.blue('○')} ${safeLine(mark.path)}`,
    );
    return {
      json: marks,
      text: () => [style.bold(`${count} of ${counted(marks.length, 'file')} viewed`), ...lines].join('\n'),
      rows: () => marks.map((mark) => [mark.path, mark.viewed ? 'viewed' : '']),
    };
  },
});
