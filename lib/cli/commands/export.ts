import { EXPORT_FORMATS, exportTasks } from '../../tasks/export/export.ts';
import { defineCommand } from '../command.ts';
import { counted } from '../../model/words.ts';
import { safeText } from '../../model/safe-text.ts';

export const exportCommand = defineCommand({
  summary: 'Write the tasks out as Markdown, CSV or a lossless archive',
  usage: ['nexus [FILE]', 'csv [FILE] [--where QUERY]', 'markdown FOLDER [--where QUERY]'],
  description: 'With no FILE it writes to stdout. Only the nexus format keeps the history.',
  arity: [1, 2],
  completes: [EXPORT_FORMATS, 'path'],
  options: {
    where: { type: 'text', value: 'QUERY', describe: 'Only the tasks that match, open or closed' },
    private: { type: 'flag', describe: 'Private tasks too' },
  },
  examples: [
    ['nexus export nexus backup.jsonl', 'Everything, for `nexus import nexus`'],
    ['nexus export csv open.csv --where is=open', 'For a spreadsheet'],
  ],
  async run({ context, args: [format, path], options: { where, private: withPrivate }, screen }) {
    const result = await exportTasks.invoke(context, {
      format,
      path: path === '-' ? undefined : path,
      where,
      private: withPrivate,
    });
    const { content = `Exported ${counted(result.tasks, 'task')} to ${result.path}` } = result;
    return {
      json: result,
      text: () => (screen.isTerminal ? safeText(content) : content),
      hints: [
        ...(result.leftOut > 0
          ? [`Left out ${counted(result.leftOut, 'private task')}. --private takes them too.`]
          : []),
        ...(result.others?.length
          ? [
              `The folder also holds files that are not of this export: ${result.others.slice(0, 10).join(', ')}`,
            ]
          : []),
      ],
    };
  },
});
