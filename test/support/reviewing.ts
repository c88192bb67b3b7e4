import * as nexus from '../../lib/index.ts';
import { project, type Sandbox } from './sandbox.ts';

export const id = 'login';

/** Lines that are long and unlike each other, as code is. */
export const statements = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `const ${name}Value${at + 1} = compute('${name}', ${at + 1});`);

export const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

/** A project with these files on main, the task `login`, and its branch checked out. */
export async function onBranch(files: Record<string, string>, ...initArgs: string[]) {
  const sandbox = await project(...initArgs);
  sandbox.commit('Start', files);
  await sandbox.create('Login');
  sandbox.git('checkout', '--quiet', '-b', 'work');
  return sandbox;
}

/** Commits everything, with these files written, and records a revision. */
export function revise(sandbox: Sandbox, files: Record<string, string | Buffer> = {}, options = {}) {
  for (const [path, content] of Object.entries(files)) sandbox.write(path, content);
  sandbox.git('add', '--all');
  sandbox.commit();
  return nexus.startReview(sandbox.context, { id, ...options });
}

/** Commits to main, and rebases the branch onto it. `settled` is what the author makes of a conflict. */
export function rebaseOnto(
  sandbox: Sandbox,
  files: Record<string, string>,
  settled?: Record<string, string>,
) {
  sandbox.git('checkout', '--quiet', 'main');
  sandbox.commit('Upstream', files);
  sandbox.git('checkout', '--quiet', 'work');
  if (!settled) return sandbox.git('rebase', '--quiet', 'main');
  sandbox.git('reset', '--quiet', '--hard', 'main');
  return sandbox.commit('Settled', settled);
}

export const comment = (sandbox: Sandbox, file: string | null, line: number | null, more = {}) =>
  nexus.addComment(sandbox.context, { id, file, line, text: 'Why?', ...more });

export const threads = (sandbox: Sandbox) => nexus.listThreads(sandbox.context, { id });

export const places = async (sandbox: Sandbox) =>
  (await threads(sandbox)).map(
    ({ file, line, endLine, anchor }) => `${file}:${line}${endLine === line ? '' : `-${endLine}`} ${anchor}`,
  );

/** The added and removed lines of a diff, by path. */
export async function changedLines(sandbox: Sandbox, options = {}) {
  const { files } = await nexus.reviewDiff(sandbox.context, { id, context: 0, threads: false, ...options });
  return Object.fromEntries(
    files.map(({ path, hunks }) => [
      path,
      hunks.flatMap(({ lines }) => lines.map((line) => (line.old === null ? '+' : '-') + line.text)),
    ]),
  );
}

/** Everything that the shared ref and the notes have ever held. */
export function sharedHistory(sandbox: Sandbox) {
  return sandbox.git('log', '--patch', '--text', '--glob=refs/nexus/*', '--glob=refs/notes/*');
}

export const failure = (work: Promise<unknown>) =>
  work.then(
    () => 'it did not fail',
    (error) => `${error.code}: ${error.message}`,
  );
