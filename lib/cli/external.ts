/** The user's pager and editor, which are git's. */
import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { askGit, type Environment, type Place } from '../git/process.ts';

const NOT_FOUND = 127;

/** Runs a shell command as a git alias, which finds the shell on Windows too, and returns its exit status. */
function runThroughGit(command: string, args: string[], options: SpawnSyncOptions): number | null {
  // Ctrl-C belongs to the program in front, and must not end this one under it.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  const { status } = spawnSync('git', ['-c', `alias.nexus-run=!${command}`, 'nexus-run', ...args], options);
  process.off('SIGINT', ignore);
  return status;
}

/** Shows text in the pager. Returns false if there is none. */
export function page(text: string, env: Environment): boolean {
  const pager = askGit({ cwd: process.cwd(), env }, ['var', 'GIT_PAGER']);
  if (!pager || pager === 'cat') return false;
  const status = runThroughGit(`exec 2>/dev/null; ${pager}`, [], {
    input: text,
    stdio: ['pipe', 'inherit', 'inherit'],
    env: { LESS: 'FRX', LV: '-c', ...env },
  });
  return status !== NOT_FOUND;
}

/** Opens a file in the editor. Returns false if there is none, or it failed. */
export function runEditor(path: string, place: Place): boolean {
  const editor = askGit(place, ['var', 'GIT_EDITOR']);
  return (
    editor !== undefined &&
    runThroughGit(editor, [path], { stdio: 'inherit', cwd: place.cwd, env: place.env }) === 0
  );
}
