import { LIMITS } from '../../../model/limits.ts';
import { CATEGORIES, FINDING_STATUSES, SEVERITIES } from '../../../model/review/findings.ts';
import { safeText } from '../../../model/safe-text.ts';
import { linkFindings, setFindingStatus, unlinkFindings } from '../../../review/reports/decide.ts';
import { compareReports, draftReport, listFindings } from '../../../review/reports/list.ts';
import { makeTaskOfFinding } from '../../../review/reports/make-task.ts';
import { submitReport } from '../../../review/reports/submit.ts';
import { defineCommand, type Command } from '../../command.ts';
import { idAnd, readInput } from '../../input.ts';
import { usageError } from '../../parse.ts';
import { agreementLines, changeLines, changeRow, findingRow, findingText } from '../../render/findings.ts';
import { counted } from '../../../model/words.ts';
import { writtenOutput } from '../../render/written.ts';
import { EXAMPLE_ID, REVISION_OPTION } from './options.ts';

const SAMPLE = `The retry is right, but it has no end.

\`\`\`nexus-finding
title: The retry never gives up
severity: blocking
category: correctness
location: src/login.ts:12-14
why: Nothing counts the attempts.
effect: A wrong password sends requests for ever.
comment: Stop after three, and show the error.
\`\`\``;

export const submit = defineCommand({
  summary: 'Check and store a report with findings',
  usage: ['[ID] --file REPORT [OPTIONS]'],
  description: `A report is Markdown with a block like this for each finding. Severities: ${SEVERITIES.join(', ')}. Categories: ${CATEGORIES.join(', ')}. Location and comment may be left out. Your next report lists each open finding again, or gives its \`id\` and \`resolved: REASON\`.`,
  sample: SAMPLE,
  arity: [0, 1],
  completes: ['id'],
  options: {
    file: { type: 'text', value: 'REPORT', describe: 'The report; - is stdin', completes: 'path' },
    lineage: {
      type: 'text',
      value: 'NAME',
      describe: 'The series of reports that it is part of (default: yours)',
    },
    ...REVISION_OPTION,
    'dry-run': { type: 'flag', describe: 'Only check it' },
  },
  examples: [
    [`nexus review submit ${EXAMPLE_ID} --file report.md`, 'Store it, or see every error with its line'],
  ],
  async run({ context, args, options: { file, lineage, revision, 'dry-run': dryRun }, screen }) {
    if (file === undefined) throw usageError('review submit', 'name the report with --file');
    const report = await readInput(context, file, LIMITS.fileBytes);
    const result = await submitReport(context, { id: idAnd(0, args)[0], report, lineage, revision, dryRun });
    const { style } = screen;
    const verb = !result.changed ? 'It is the same as' : dryRun ? 'It would be' : 'Stored';
    const open = counted(result.findings.filter((one) => one.open).length, 'open finding');
    const heading = `${style.bold(`${verb} report ${result.report}`)} of ${style.yellow(result.lineage)}, on revision ${result.revision}: ${open}`;
    return {
      json: result,
      text: () =>
        [
          heading,
          ...changeLines(result.changes, screen),
          `Suggested verdict: ${style.bold(result.suggestedVerdict ?? '')}`,
        ].join('\n'),
      rows: () => result.findings.map(findingRow),
    };
  },
});

export const findings = defineCommand({
  summary: 'List the findings, or what changed between two reports',
  usage: ['[ID] [OPTIONS]'],
  arity: [0, 1],
  completes: ['id'],
  options: {
    lineage: { type: 'text', value: 'NAME', describe: 'Of this series of reports' },
    open: { type: 'flag', describe: 'Only the open ones' },
    from: { type: 'number', value: 'N', describe: 'Compare, from report N' },
    to: { type: 'number', value: 'M', describe: 'Compare, up to report M' },
    markdown: { type: 'flag', describe: 'As a report, to edit into your next' },
  },
  examples: [
    [`nexus review findings ${EXAMPLE_ID} --from 1 --to 2`, 'What is new, changed, resolved or reopened'],
    [`nexus review findings ${EXAMPLE_ID} --markdown > report.md`, 'Start the next report from the last'],
  ],
  async run({ context, args, options: { lineage, open, from, to, markdown }, screen }) {
    const [id] = idAnd(0, args);
    if (markdown) {
      const draft = await draftReport(context, { id, lineage });
      return { json: draft, text: () => safeText(draft.markdown) };
    }
    if ((from ?? to) !== undefined) {
      const changes = await compareReports(context, { id, lineage, from, to });
      return {
        json: changes,
        text: () => changeLines(changes, screen).join('\n') || 'No finding differs.',
        rows: () => changes.map(changeRow),
      };
    }
    const found = await listFindings(context, { id, lineage, open });
    return {
      json: found,
      text: () => found.map((one) => findingText(one, screen)).join('\n\n') || 'No findings.',
      rows: () => found.map(findingRow),
    };
  },
});

export const finding = defineCommand({
  summary: 'Say what you make of a finding',
  usage: ['[ID] FINDING --status STATUS [--reason TEXT]'],
  description:
    'No later report changes it. A finding that is fixed or wontfix no longer counts for the suggested verdict.',
  arity: [1, 2],
  completes: ['id', []],
  options: {
    status: {
      type: 'text',
      value: 'STATUS',
      describe: FINDING_STATUSES.join(', '),
      completes: FINDING_STATUSES,
    },
    reason: { type: 'text', value: 'TEXT', describe: 'Why; wontfix needs it' },
  },
  examples: [
    [`nexus review finding ${EXAMPLE_ID} f-2 --status wontfix --reason "It is by design."`, 'Decline one'],
  ],
  async run({ context, args, options: { status, reason }, screen }) {
    const [id, name] = idAnd(1, args);
    if (status === undefined)
      throw usageError('review finding', `give --status ${FINDING_STATUSES.join('|')}`);
    const result = await setFindingStatus.invoke(context, {
      id,
      finding: name,
      status: status.toLowerCase(),
      reason,
    });
    return { json: result, text: () => findingText(result, screen), rows: () => [findingRow(result)] };
  },
});

export const makeTask = defineCommand({
  summary: 'Make a task of a finding',
  usage: ['[ID] FINDING'],
  description: 'The new task depends on the reviewed one. It is private if the finding is.',
  arity: [1, 2],
  completes: ['id', []],
  options: {},
  examples: [[`nexus review make-task ${EXAMPLE_ID} f-3`, 'Leave it for later']],
  async run({ context, args, screen }) {
    const [id, name] = idAnd(1, args);
    return writtenOutput('Created', await makeTaskOfFinding(context, { id, finding: name! }), screen);
  },
});

const pairing = (name: string, summary: string, operation: typeof linkFindings): Command =>
  defineCommand({
    summary,
    usage: ['[ID] FINDING FINDING'],
    arity: [2, 3],
    completes: ['id', []],
    options: {},
    examples: [
      [`nexus review ${name} ${EXAMPLE_ID} primary/f-1 second-1/f-2`, '`review status` then counts them so'],
    ],
    async run({ context, args, screen }) {
      const [id, a, b] = idAnd(2, args);
      const agreement = await operation(context, { id, a: a!, b: b! });
      return {
        json: agreement,
        text: () => agreementLines(agreement, screen).join('\n').trimStart(),
        rows: () => agreement.pairs.map((pair) => [pair.a, pair.b, pair.via]),
      };
    },
  });

export const link = pairing('link', 'Say that findings of two lineages are the same problem', linkFindings);
export const unlink = pairing(
  'unlink',
  'Say that two findings which look alike are different problems',
  unlinkFindings,
);
