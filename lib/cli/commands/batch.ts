import type { TaskSummary } from '../../model/task.ts';
import { runBatch } from '../../tasks/batch.ts';
import { defineCommand } from '../command.ts';
import { readInput } from '../input.ts';
import { usageError } from '../parse.ts';
import { writtenOutput } from '../render/written.ts';
import { isTerminal, STDIN } from '../stream.ts';

export const batch = defineCommand({
  summary: 'Run many changes as one transaction',
  usage: ['[FILE] [--dry-run]'],
  description:
    'It reads JSON Lines from FILE or stdin. Each has an "op" (create, edit, rename, note, status, start, done, cancel, reopen, priority, rm, tags, deps, relate or tag) and the inputs that docs/scripting.md lists. Later lines see earlier ones. If one fails, none is kept.',
  arity: [0, 1],
  completes: ['path'],
  options: { 'dry-run': { type: 'flag', describe: 'Check every line, and keep nothing' } },
  examples: [
    [`echo '{"op":"create","title":"Add search","tags":["ui"]}' | nexus batch`, 'One line'],
    ['nexus batch plan.jsonl --json', 'A file, with a result for each line'],
  ],
  async run({ context, args: [file = '-'], options, screen }) {
    if (file === '-' && isTerminal(STDIN))
      throw usageError('batch', 'batch reads JSON Lines from a file or a pipe');
    const results = await runBatch(context, {
      lines: await readInput(context, file),
      dryRun: options['dry-run'],
    });
    const tasks = new Map<string, TaskSummary & { changed: boolean }>();
    for (const result of results.flat()) {
      if ('uid' in result)
        tasks.set(result.uid, {
          ...result,
          changed: !('changed' in result) || result.changed || tasks.get(result.uid)?.changed === true,
        });
    }
    return {
      ...writtenOutput(options['dry-run'] ? 'Would change' : 'Changed', [...tasks.values()], screen),
      json: results,
      hints: [],
    };
  },
});
