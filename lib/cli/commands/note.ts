import { noteNumbered, noteTask } from '../../tasks/note.ts';
import { CURRENT_TASK } from '../../store/current-task.ts';
import { defineCommand } from '../command.ts';
import { CONTENT_OPTIONS, contentOf } from '../input.ts';
import { usageError } from '../parse.ts';
import { writtenOutput } from '../render/written.ts';

export const note = defineCommand({
  summary: 'Add a note to a task, or edit or remove one',
  usage: ['ID [TEXT]', '[ID] -m TEXT', 'ID --edit N [TEXT]', 'ID --remove N'],
  description: 'With no text it opens your editor. `nexus show` numbers the notes.',
  arity: [0, Infinity],
  completes: ['id', []],
  options: {
    ...CONTENT_OPTIONS,
    edit: { type: 'number', value: 'N', describe: 'Rewrite note N' },
    remove: { type: 'number', value: 'N', describe: 'Remove note N; it stays in the history' },
  },
  examples: [
    ['nexus note fix-the-login-loop -m "Only on Safari."', 'Add a note'],
    ['npm test | nexus note fix-the-login-loop --content-file -', 'Keep a command’s output'],
  ],
  async run(call) {
    const {
      context,
      args: [id = CURRENT_TASK, ...words],
      options: { edit, remove },
      screen,
    } = call;
    const content = await contentOf('note', call);
    if (content !== undefined && words.length > 0) throw usageError('note', 'the text is given twice');
    const save = (text: string | undefined): ReturnType<typeof noteTask> =>
      noteTask(context, { id, text, edit, remove });
    const verb =
      remove === undefined ? (edit === undefined ? 'Noted' : 'Edited the note') : 'Removed the note';

    const text = words.length > 0 ? words.join(' ') : content;
    if (text !== undefined || remove !== undefined || !screen.canEdit)
      return writtenOutput(verb, await save(text), screen);
    const [{ showTask }, { inEditor }] = await Promise.all([
      import('../../tasks/show.ts'),
      import('../editor.ts'),
    ]);
    const task = await showTask(context, { id });
    const written = await inEditor(context, {
      initial: edit === undefined ? '' : noteNumbered(task.notes, edit, id).text,
      save: (typed) => save(typed.trimEnd()),
      retry: (path) =>
        `nexus note ${task.id}${edit === undefined ? '' : ` --edit ${edit}`} --content-file ${path}`,
    });
    return writtenOutput(verb, written, screen);
  },
});
