import { safeLine } from '../../model/safe-text.ts';
import { messageOf, NexusError } from '../../model/errors.ts';
import { defineCommand, type Call, type Output } from '../command.ts';
import { effectLine } from '../render/effects.ts';

/** Its lines stand among git's own, so each says whose it is. A failure is only a line too. */
async function hookOutput({
  context,
  args: [, hook, ...args],
  screen,
}: Pick<Call, 'context' | 'args' | 'screen'>): Promise<Output> {
  const { runHook } = await import('../../sync/hooks/run.ts');
  try {
    const report = await runHook.invoke(context, { hook, args });
    const lines = [
      ...report.commits.map((effect) => effectLine(effect, screen)),
      ...(report.sentTo ? [`sent the tasks to ${safeLine(report.sentTo)}`] : []),
    ];
    return { json: report, text: () => lines.map((line) => `nexus: ${line}`).join('\n') };
  } catch (error) {
    screen.notify(`${messageOf(error)}${error instanceof NexusError ? `\n${error.hint}` : ''}`);
    return { json: null, text: () => '', exitCode: 1 };
  }
}

export const hooks = defineCommand({
  summary: 'Install, remove or check the git hooks',
  usage: ['install | uninstall | status'],
  description:
    '`init` installs them. They close and reopen tasks with commits, and send tasks with `git push`. Hooks that were there before still run.',
  arity: [0, Infinity],
  completes: [['install', 'uninstall', 'status'], []],
  options: {},
  examples: [
    ['nexus hooks status', 'Whether git will run them'],
    ['nexus hooks install', 'Again, after a hook manager has replaced them'],
  ],
  async run(call) {
    const [action = 'status'] = call.args;
    if (action === 'run') return hookOutput(call);
    const { manageHooks } = await import('../../sync/hooks/manage.ts');
    const status = await manageHooks.invoke(call.context, { action });
    const { installed, folder, missing } = status;
    const state = installed
      ? `The hooks are installed in ${folder}`
      : `These hooks are not installed: ${missing.join(', ')}`;
    return {
      json: status,
      text: () => (action === 'uninstall' ? 'Removed the hooks' : safeLine(state)),
      hints: !installed && action === 'status' ? ['Run `nexus hooks install`.'] : [],
    };
  },
});
