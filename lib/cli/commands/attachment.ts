import { isUtf8 } from 'node:buffer';
import type { Attachment } from '../../model/attachments.ts';
import { NexusError } from '../../model/errors.ts';
import { safeLine, safeText } from '../../model/safe-text.ts';
import { addAttachments } from '../../tasks/attachments/add.ts';
import { getAttachment, saveAttachments } from '../../tasks/attachments/get.ts';
import { listAttachments } from '../../tasks/attachments/list.ts';
import { pruneAttachments, removeAttachments } from '../../tasks/attachments/remove.ts';
import { defineCommand, type Family, type Output } from '../command.ts';
import { idAnd } from '../input.ts';
import { usageError } from '../parse.ts';
import { attachmentLines, attachmentRow } from '../render/attachments.ts';
import { counted } from '../../model/words.ts';
import type { Screen } from '../screen.ts';
import { EXAMPLE_ID } from './review/options.ts';

function filesOutput(
  json: unknown,
  verb: string,
  files: Attachment[],
  screen: Screen,
  hints: string[] = [],
): Output {
  const { style } = screen;
  const heading =
    files.length === 0
      ? style.dim('Nothing to change')
      : style.bold(`${verb} ${counted(files.length, 'file')}`);
  return {
    json,
    text: () => [heading, ...attachmentLines(files, screen, '  ')].join('\n'),
    rows: () => files.map(attachmentRow),
    hints,
  };
}

const add = defineCommand({
  summary: 'Copy files or folders into a task',
  usage: ['ID SOURCE... [OPTIONS]'],
  description:
    'Link to one from the body or a note as `[text](attachment:PATH)`. Every clone fetches it, so by default a file may have 10 MiB, and one call 50.',
  arity: [2, Infinity],
  completes: ['id', 'path'],
  options: {
    as: { type: 'text', value: 'PATH', describe: 'The path that it gets; with a / at its end, its folder' },
    'include-hidden': { type: 'flag', describe: 'In a folder, the names that start with a dot too' },
    force: { type: 'flag', describe: 'Replace what is at the path' },
  },
  examples: [[`nexus attachment add ${EXAMPLE_ID} loop.png --as shots/`, 'Attach a screenshot']],
  async run({
    context,
    args: [id, ...sources],
    options: { as, force, 'include-hidden': includeHidden },
    screen,
  }) {
    const result = await addAttachments(context, { id: id!, sources, as, force, includeHidden });
    const { added, replaced, skipped } = result;
    const hints =
      skipped.length > 0
        ? [
            `Left out as hidden: ${skipped.slice(0, 10).join(', ')}${skipped.length > 10 ? ', …' : ''}. --include-hidden takes them.`,
          ]
        : [];
    return filesOutput(
      result,
      added.length === 0 ? 'Replaced' : 'Attached',
      [...added, ...replaced],
      screen,
      hints,
    );
  },
});

const list = defineCommand({
  summary: 'List a task’s attachments, and what links to each',
  usage: ['[ID]'],
  arity: [0, 1],
  completes: ['id'],
  options: {},
  examples: [[`nexus attachment list ${EXAMPLE_ID}`, 'With their sizes']],
  async run({ context, args, screen }) {
    const files = await listAttachments(context, { id: idAnd(0, args)[0] });
    return {
      json: files,
      text: () => attachmentLines(files, screen).join('\n') || 'No attachments.',
      rows: () => files.map((file) => [...attachmentRow(file), file.usedBy.join(',')]),
    };
  },
});

const get = defineCommand({
  summary: 'Print an attachment, or save it',
  usage: ['[ID] PATH [--output FILE]'],
  arity: [1, 2],
  completes: ['id', []],
  options: {
    output: {
      type: 'text',
      short: 'o',
      value: 'FILE',
      describe: 'Save it as FILE, or in that folder; PATH may then be a folder',
      completes: 'path',
    },
    force: { type: 'flag', describe: 'Replace FILE' },
  },
  examples: [[`nexus attachment get ${EXAMPLE_ID} shots/loop.png -o .`, 'Save it here']],
  async run({ context, args, options: { output, force }, screen }) {
    const [id, path] = idAnd(1, args);
    if (output !== undefined && output !== '-') {
      const saved = await saveAttachments(context, { id, path: path!, output, force });
      return {
        json: saved,
        text: () => saved.map(({ file }) => `Saved ${safeLine(file)}`).join('\n'),
        rows: () => saved.map(({ file }) => [file]),
      };
    }
    const { content, ...attachment } = await getAttachment(context, { id, path: path! });
    if (screen.wantsJson)
      return { json: { ...attachment, base64: content.toString('base64') }, text: () => '' };
    if (screen.isTerminal && (!isUtf8(content) || content.includes(0)))
      throw new NexusError(
        'usage',
        `${attachment.path} is not text`,
        'Save it with --output FILE, or pipe it to a program.',
      );
    return { json: attachment, text: () => safeText(content.toString()), bytes: content };
  },
});

const remove = defineCommand({
  summary: 'Remove attachments, whatever links to them',
  usage: ['ID PATH... [--recursive]'],
  description: 'Their content stays in the history, and `nexus undo` brings them back.',
  arity: [2, Infinity],
  completes: ['id', []],
  options: { recursive: { type: 'flag', short: 'r', describe: 'A folder, with all that is in it' } },
  examples: [[`nexus attachment remove ${EXAMPLE_ID} shots --recursive`, 'A whole folder']],
  async run({ context, args: [id, ...paths], options: { recursive }, screen }) {
    const result = await removeAttachments(context, { id: id!, paths, recursive });
    return filesOutput(result, 'Removed', result.removed, screen);
  },
});

const prune = defineCommand({
  summary: 'Remove the attachments that nothing links to',
  usage: ['[ID] [--dry-run | --yes]'],
  description:
    'It keeps what the body, notes, checks and review link to, and what those pages and style sheets load. It does not read scripts.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    'dry-run': { type: 'flag', describe: 'Only list them' },
    yes: { type: 'flag', short: 'y', describe: 'Do not ask first' },
  },
  examples: [[`nexus attachment prune ${EXAMPLE_ID} --dry-run`, 'See what would go']],
  async run({ context, args, options: { 'dry-run': dryRun, yes }, screen }) {
    const [id] = idAnd(0, args);
    let result = await pruneAttachments(context, { id, dryRun: dryRun ?? !yes });
    if (!dryRun && !yes && result.removed.length > 0) {
      const agreed = await screen.confirm(
        [
          ...attachmentLines(result.removed, screen, '  '),
          `Remove ${counted(result.removed.length, 'file')}?`,
        ].join('\n'),
      );
      if (agreed === undefined)
        throw usageError(
          'attachment prune',
          'there is no terminal to ask on, so give --yes, or --dry-run to see the files',
        );
      result = await pruneAttachments(context, {
        id,
        only: agreed ? result.removed.map(({ path }) => path) : [],
      });
    }
    return filesOutput(result, dryRun ? 'Would remove' : 'Removed', result.removed, screen, result.warnings);
  },
});

export const attachment: Family = {
  summary: 'Keep files with a task',
  members: { add, list, get, remove, prune },
  examples: [[`nexus attachment add ${EXAMPLE_ID} loop.png`, 'Attach a file']],
};
