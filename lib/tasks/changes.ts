import { changesBetween, type Change } from '../model/history.ts';
import { asText } from '../model/json.ts';
import { isLocalSubject, PROJECT, uidOfSubject } from '../store/layout.ts';
import { registersIn } from '../store/stored-events.ts';
import type { View } from '../store/view.ts';
import { withIds } from './history.ts';

/** How one task differs between two commits. For the project's settings, `uid` and `id` are null. */
export interface TaskChanges {
  uid: string | null;
  id: string | null;
  title: string;
  changes: Change[];
}

/** Compares two versions of a subject's events. Undefined if they fold to the same thing. */
export function compareEvents(
  view: View,
  subject: string,
  earlier: Buffer | undefined,
  later: Buffer | undefined,
): TaskChanges | undefined {
  const [before, after] = [registersIn(earlier), registersIn(later)];
  const isProject = subject === PROJECT;
  const changes = changesBetween(
    before,
    after,
    isProject ? 'project' : isLocalSubject(subject) ? 'local' : 'task',
  ).map((change) => withIds(view, change));
  if (changes.length === 0) return undefined;
  if (isProject) return { uid: null, id: null, title: 'Settings', changes };
  const uid = uidOfSubject(subject);
  const row = uid === subject ? undefined : view.index.rowOf(uid);
  return {
    uid,
    id: view.idOfUid(uid),
    title:
      row === undefined
        ? (asText(after.get('title') ?? before.get('title')) ?? '')
        : view.index.task(row).title,
    changes,
  };
}
