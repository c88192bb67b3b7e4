import { showTask } from '../../tasks/show.ts';
import { CURRENT_TASK } from '../../store/current-task.ts';
import { defineCommand } from '../command.ts';
import { detailText, plainDetailText } from '../render/detail.ts';
import { safeLine } from '../../model/safe-text.ts';

export const show = defineCommand({
  summary: 'Show a task, with its body, links and notes',
  usage: ['[ID] [OPTIONS]'],
  description: 'A former id, an imported id, or the first 6 characters of the uid work as an ID too.',
  arity: [0, 1],
  completes: ['id'],
  options: {
    history: { type: 'flag', describe: 'Its history too' },
    at: { type: 'text', value: 'WHEN', describe: 'As it was at a transaction, a git revision or a date' },
  },
  examples: [
    ['nexus show fix-the-login-loop', 'Read a task'],
    ['nexus show fix-the-login-loop --at v1.0', 'As it was when that tag’s commit was made'],
  ],
  async run({ context, args: [id = CURRENT_TASK], options: { history, at }, screen }) {
    const task = await showTask(context, { id, history, at });
    const changes = task.history && (await import('../render/changes.ts'));
    const text = (): string => {
      const detail = screen.isTerminal ? detailText(task, screen) : plainDetailText(task);
      if (!changes || !task.history) return detail;
      const lines = screen.isTerminal
        ? changes.historyLines(task.history, screen)
        : task.history.map((entry) => changes.historyRow(entry).map(safeLine).join('\t'));
      return `${detail}\n\n${screen.style.bold('History')}\n${lines.join('\n')}`;
    };
    return { json: task, text };
  },
});
