import { doctor, type Check } from '../../tasks/doctor.ts';
import { defineCommand } from '../command.ts';
import { wrap } from '../render/width.ts';
import { safeLine } from '../safe-text.ts';
import type { Screen } from '../screen.ts';

const MOST_FINDINGS = 10;

function checkLines({ title, status, findings }: Check, { style, columns }: Screen): string[] {
  const mark = {
    ok: style.green('✓'),
    fixed: style.green('✓'),
    warn: style.yellow('!'),
    fail: style.red('✗'),
  }[status];
  const details = findings
    .slice(0, MOST_FINDINGS)
    .flatMap(({ message, hint }) => [...wrap(safeLine(message), columns - 4), style.dim(safeLine(hint))]);
  if (findings.length > MOST_FINDINGS)
    details.push(`and ${findings.length - MOST_FINDINGS} more, which --json lists`);
  const heading =
    status === 'ok' ? title : `${style.bold(title)}: ${status === 'fixed' ? 'now so' : 'not so'}`;
  return [`${mark} ${heading}`, ...details.map((line) => `    ${line}`)];
}

export const doctorCommand = defineCommand({
  summary: 'Check the store and the tasks for trouble',
  usage: ['[--fix]'],
  description: 'It exits with 1 when a check fails. A warning is not a failure.',
  arity: [0, 0],
  options: { fix: { type: 'flag', describe: 'Repair what takes no decision' } },
  examples: [['nexus doctor', 'After an import, or when something looks wrong']],
  async run({ context, options: { fix }, screen }) {
    const result = await doctor(context, { fix });
    return {
      json: result,
      text: () => result.checks.flatMap((check) => checkLines(check, screen)).join('\n'),
      rows: () =>
        result.checks.flatMap(({ name, status, findings }) =>
          findings.length === 0
            ? [[status, name]]
            : findings.map(({ message, hint }) => [status, name, message, hint]),
        ),
      exitCode: result.ok ? 0 : 1,
    };
  },
});
