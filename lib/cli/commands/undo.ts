import { undoTransaction } from '../../tasks/undo.ts';
import { defineCommand } from '../command.ts';
import { counted } from '../../model/words.ts';
import { safeLine } from '../../model/safe-text.ts';

const STORE_FILES = /^(review start|attachment add)$/;

export const undo = defineCommand({
  summary: 'Take back your last change, or any other',
  usage: ['[TRANSACTION]'],
  description:
    'With no argument it takes your last change in this worktree, and each repeat goes one further back. It adds to the history and erases nothing. It refuses if a value has changed since.',
  arity: [0, 1],
  options: {},
  examples: [
    ['nexus undo', 'The last thing that you did'],
    ['nexus undo 3f9c2a1b', 'A transaction from `nexus log`; undoing an undo is a redo'],
  ],
  async run({ context, args: [transaction], screen }) {
    const result = await undoTransaction(context, { transaction });
    const { undone, operation, tasks } = result;
    const { style } = screen;
    const what =
      tasks.length === 1
        ? ` of ${style.cyan(tasks[0]!)}`
        : tasks.length > 1
          ? ` of ${counted(tasks.length, 'task')}`
          : '';
    return {
      json: result,
      text: () =>
        `Undid ${style.yellow(safeLine(undone).slice(0, 8))}, the ${style.bold(safeLine(operation))}${what}`,
      rows: () => [[result.transaction, undone, operation, String(tasks.length)]],
      hints: [
        ...(STORE_FILES.test(operation)
          ? ['Any files that it shared stay in the history, and still go out with your next push.']
          : []),
        ...(screen.isTerminal ? [`To redo it: nexus undo ${result.transaction.slice(0, 8)}`] : []),
      ],
    };
  },
});
