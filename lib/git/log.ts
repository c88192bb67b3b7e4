import { gitFailed, tryGit, type Place } from './process.ts';

/** Options that keep the user's settings for `git log` out of its output. */
const NEUTRAL = ['--no-show-signature', '--no-notes', '--no-mailmap', '--no-color', '--encoding=UTF-8'];

/** Runs `git log`, and returns each commit's `fields`, which are one line each, and then its message. */
export function logFields(
  place: Place,
  fields: string[],
  args: string[],
  revisions: string[] = [],
): string[][] {
  const all = [
    'log',
    '-z',
    ...NEUTRAL,
    `--format=${[...fields, '%B'].join('%n')}`,
    ...args,
    ...(revisions.length > 0 ? ['--ignore-missing', '--stdin'] : []),
    '--',
  ];
  const { ok, stdout, stderr } = tryGit(place, all, {
    input: revisions.map((revision) => `${revision}\n`).join(''),
  });
  if (!ok) throw gitFailed(all, stderr);
  return stdout
    .toString()
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const lines = record.split('\n');
      return [...lines.slice(0, fields.length), lines.slice(fields.length).join('\n')];
    });
}

/** The commits that `tips` reach and `known` do not. A commit that is missing counts for nothing. */
export function commitsBetween(place: Place, known: readonly string[], tips: readonly string[]): string[] {
  if (tips.length === 0) return [];
  const input = [...tips, ...known.map((oid) => `^${oid}`), ''].join('\n');
  return tryGit(place, ['rev-list', '--ignore-missing', '--stdin'], { input })
    .stdout.toString()
    .split('\n')
    .filter(Boolean);
}
