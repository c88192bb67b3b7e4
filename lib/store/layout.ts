import { join } from 'node:path';
import type { Repository } from '../git/repository.ts';

export const TASKS_REF = 'refs/nexus/tasks';
export const FORMAT_PATH = 'format';
export const PURGED_PATH = 'purged.jsonl';

/** Stands where a uid does, for the project's settings. A *subject* is either. */
export const PROJECT = 'project';

export function folderOf(subject: string): string {
  return subject === PROJECT ? PROJECT : `tasks/${subject.slice(0, 2)}/${subject}`;
}

export function eventsPath(subject: string): string {
  return `${folderOf(subject)}/events.jsonl`;
}

export function renderingPath(uid: string): string {
  return `${folderOf(uid)}/task.md`;
}

/** The subject in whose folder a path lies. */
export function subjectOf(path: string): string | undefined {
  return path.startsWith(`${PROJECT}/`) ? PROJECT : /^tasks\/([\da-f]{2})\/(\1[\da-f]{14})\//.exec(path)?.[2];
}

/** The subject whose `events.jsonl` a path is. */
export function subjectOfEvents(path: string): string | undefined {
  const subject = path.endsWith('/events.jsonl') ? subjectOf(path) : undefined;
  return subject !== undefined && path === eventsPath(subject) ? subject : undefined;
}

export function isRendering(path: string): boolean {
  const subject = subjectOf(path);
  return subject !== undefined && subject !== PROJECT && path === renderingPath(subject);
}

/** Where a clone keeps what it never shares: the lock and the index. */
export function localFolder(repository: Repository): string {
  return join(repository.commonDir, 'nexus');
}
