import { LIMITS } from '../../../model/limits.ts';
import { safeLine } from '../../../model/safe-text.ts';
import { addComment, replyToThread } from '../../../review/comments/add.ts';
import { applySuggestion } from '../../../review/comments/apply.ts';
import { editComment, removeComment } from '../../../review/comments/edit.ts';
import { listThreads } from '../../../review/comments/list.ts';
import {
  dismissThread,
  markPosted,
  reopenThread,
  resolveThread,
  restoreThread,
  unmarkPosted,
} from '../../../review/comments/mark.ts';
import type { Thread } from '../../../review/threads.ts';
import {
  defineCommand,
  type Call,
  type Command,
  type Family,
  type Options,
  type Output,
} from '../../command.ts';
import { contentOf, idAnd, readInput } from '../../input.ts';
import { usageError } from '../../parse.ts';
import { threadsOutput } from '../../render/threads.ts';
import { BODY_OPTIONS, EXAMPLE_ID, REVISION_OPTION } from './options.ts';

const WRITING_OPTIONS = {
  ...BODY_OPTIONS,
  suggest: { type: 'text', value: 'CODE', describe: 'Suggest CODE in place of the lines' },
  'suggest-file': {
    type: 'text',
    value: 'FILE',
    describe: 'Take that code from FILE; - is stdin',
    completes: 'path',
  },
  draft: { type: 'flag', describe: 'Keep it in this clone until your verdict' },
} as const satisfies Options;

type WritingCall = Pick<Call<typeof WRITING_OPTIONS>, 'context' | 'options' | 'screen'>;

/** Saves the text that the options give or, on a terminal, that is typed in the editor. */
async function written(
  name: string,
  call: WritingCall,
  save: (content: { text: string | undefined; suggestion?: string }) => Promise<Thread>,
  initial = async (): Promise<string> => '',
): Promise<Output> {
  const { context, options, screen } = call;
  const file = options['suggest-file'];
  const suggestion = file === undefined ? options.suggest : await readInput(context, file, LIMITS.fileBytes);
  const text = await contentOf(`review comment ${name}`, call);
  const thread =
    (text ?? suggestion) !== undefined || !screen.canEdit
      ? await save({ text, ...(suggestion !== undefined && { suggestion }) })
      : await (
          await import('../../editor.ts')
        ).inEditor(context, {
          initial: await initial(),
          save: (typed) => save({ text: typed }),
          retry: (path) => `nexus review comment ${name} … --body-file ${path}`,
        });
  const isKept = thread.private && !options.draft && thread.state !== 'draft';
  return {
    ...threadsOutput(thread, screen, options.draft ? ['`nexus review verdict` publishes your drafts.'] : []),
    ...(isKept && { hints: ['It is on a private revision, so nobody else sees it.'] }),
  };
}

function linesOf(typed: string | undefined): { line?: number; endLine?: number } {
  if (typed === undefined) return {};
  const [, line, endLine = line] =
    /^L?(\d{1,9})(?:(?:-|–|\.\.|,|:)L?(\d{1,9}))?$/i.exec(typed.replaceAll(' ', '')) ?? [];
  if (line === undefined)
    throw usageError(
      'review comment add',
      `--line takes a number such as 12, or a range such as 12-15, not '${typed}'`,
    );
  return { line: Number(line), endLine: Number(endLine) };
}

const add = defineCommand({
  summary: 'Open a thread on lines, on a file or on the whole revision',
  usage: ['[ID] [--file PATH [--line N[-M]]] [OPTIONS]', 'ID FINDING [OPTIONS]'],
  description: 'With no text it opens your editor. Given a finding, it writes that finding’s comment.',
  arity: [0, 2],
  completes: ['id', []],
  options: {
    file: { type: 'text', value: 'PATH', describe: 'A file that the revision changes', completes: 'path' },
    line: { type: 'text', value: 'N[-M]', describe: 'A line of it, or a range' },
    side: {
      type: 'text',
      value: 'SIDE',
      describe: '`old` counts the lines of the base',
      completes: ['old', 'new'],
    },
    ...WRITING_OPTIONS,
    ...REVISION_OPTION,
  },
  examples: [
    [
      `nexus review comment add ${EXAMPLE_ID} --file src/login.ts --line 12-14 -m "This can loop."`,
      'Comment on three lines',
    ],
    [
      `nexus review comment add ${EXAMPLE_ID} --file src/login.ts --line 9 --suggest "const tries = 3;"`,
      'Suggest a change',
    ],
  ],
  async run(call) {
    const {
      context,
      args,
      options: { file, line, side, draft, revision },
    } = call;
    const [id, finding] = idAnd(0, args);
    if (finding === undefined)
      return written('add', call, (content) =>
        addComment.invoke(context, {
          id,
          file,
          ...linesOf(line),
          side: side?.toLowerCase(),
          draft,
          revision,
          ...content,
        }),
      );
    if (!/(^|\/)f-\d+$/i.test(finding) || (file ?? line ?? draft) !== undefined)
      throw usageError(
        'review comment add',
        `'${finding}' can only be a finding, which has its own place. A comment's text goes in --body`,
      );
    return written('add', call, (content) =>
      editComment.invoke(context, { id, thread: finding, ...content }),
    );
  },
});

const reply = defineCommand({
  summary: 'Answer in a thread, or to a finding',
  usage: ['[ID] THREAD [OPTIONS]'],
  arity: [1, 2],
  completes: ['id', []],
  options: { ...WRITING_OPTIONS, resolve: { type: 'flag', describe: 'Resolve the thread too' } },
  examples: [
    [`nexus review comment reply ${EXAMPLE_ID} 3f9c -m "Done." --resolve`, 'The start of an id is enough'],
  ],
  run(call) {
    const {
      context,
      args,
      options: { draft, resolve },
    } = call;
    const [id, thread] = idAnd(1, args);
    return written('reply', call, (content) =>
      replyToThread(context, { id, thread: thread!, draft, resolve, ...content }),
    );
  },
});

const edit = defineCommand({
  summary: 'Rewrite your comment, or a finding’s',
  usage: ['[ID] COMMENT [OPTIONS]'],
  description:
    'A thread’s id names its first comment. No later report overwrites the comment of a finding that you have edited.',
  arity: [1, 2],
  completes: ['id', []],
  options: BODY_OPTIONS,
  examples: [
    [`nexus review comment edit ${EXAMPLE_ID} f-1 -m "Key it by the user."`, 'Put a finding in your words'],
  ],
  run(call) {
    const { context, args } = call;
    const [id, thread] = idAnd(1, args);
    const present = async (): Promise<string> =>
      (await listThreads(context, { id }))
        .flatMap(({ comments }) => comments)
        .find((one) => one.id.startsWith(thread!) || one.id.endsWith(`/${thread}`))?.text ?? '';
    return written(
      'edit',
      call,
      (content) => editComment.invoke(context, { id, thread, ...content }),
      present,
    );
  },
});

/** A command that takes a thread, and nothing else. */
function onThread(
  name: string,
  summary: string,
  run: (call: Call, input: { id: string; thread: string }) => Promise<Output>,
): Record<string, Command> {
  const command = defineCommand({
    summary,
    usage: ['[ID] THREAD'],
    arity: [1, 2],
    completes: ['id', []],
    options: {},
    examples: [
      [`nexus review comment ${name} ${EXAMPLE_ID} 3f9c`, 'By the start of its id, or by a finding’s'],
    ],
    run(call) {
      const [id, thread] = idAnd(1, call.args);
      return run(call, { id, thread: thread! });
    },
  });
  return { [name]: command };
}

const marking = (name: string, summary: string, operation: typeof resolveThread): Record<string, Command> =>
  onThread(name, summary, async ({ context, screen }, input) =>
    threadsOutput(await operation(context, input), screen),
  );

const list = defineCommand({
  summary: 'List the threads, placed on the newest revision',
  usage: ['[ID] [OPTIONS]'],
  description:
    'A thread whose code is gone, or could be in several places, is outdated and shows the code that it was written on.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    open: { type: 'flag', describe: 'Only those that are not resolved or dismissed' },
    ...REVISION_OPTION,
  },
  examples: [[`nexus review comment list ${EXAMPLE_ID} --open`, 'What is left to answer']],
  async run({ context, args, options: { open, revision }, screen }) {
    const threads = await listThreads(context, { id: idAnd(0, args)[0], open, revision });
    return threadsOutput(
      threads,
      screen,
      threads.length === 0 ? [open ? 'No thread is open.' : 'No threads yet.'] : [],
    );
  },
});

export const comment: Family = {
  summary: 'Write, answer, resolve and apply comments',
  members: {
    add,
    list,
    reply,
    edit,
    ...marking('resolve', 'Mark a thread as settled', resolveThread),
    ...marking('reopen', 'Mark a thread as open again', reopenThread),
    ...onThread(
      'apply',
      'Write a suggested change to the working tree',
      async ({ context, screen: { style } }, input) => {
        const applied = await applySuggestion(context, input);
        const place = style.cyan(safeLine(`${applied.file}:${applied.line}`));
        return {
          json: applied,
          text: () =>
            applied.changed ? `${style.bold('Applied')} at ${place}` : `It is applied already, at ${place}`,
          rows: () => [
            [applied.thread, applied.file, String(applied.line), applied.changed ? 'applied' : 'unchanged'],
          ],
        };
      },
    ),
    ...onThread('remove', 'Remove your comment; it stays in the history', async ({ context }, input) => {
      const result = await removeComment(context, input);
      return { json: result, text: () => `Removed ${result.removed}`, rows: () => [[result.removed]] };
    }),
    ...marking('dismiss', 'Set a thread aside, so that it is not open, published or posted', dismissThread),
    ...marking('restore', 'Bring a dismissed thread back', restoreThread),
    ...marking('mark-posted', 'Record that you copied a thread to a pull request', markPosted),
    ...marking('unmark-posted', 'Take that record back', unmarkPosted),
  },
  examples: [
    [`nexus review comment add ${EXAMPLE_ID} --file src/login.ts --line 12 -m "Why?"`, 'Open a thread'],
  ],
};
