import { diffTrees } from '../../git/diff-tree.ts';
import { parseEvents } from '../../model/event.ts';
import { assertSupported, parseFormat } from '../../model/format.ts';
import { foldProject } from '../../model/project.ts';
import { Registers } from '../../model/registers.ts';
import { foldReviewLog } from '../../model/review/log.ts';
import { foldTask } from '../../model/task.ts';
import type { Context } from '../context.ts';
import { FORMAT_PATH, isLocalSubject, isTaskSubject, PROJECT, uidOfSubject } from '../layout.ts';
import { SIDES, type Side } from '../sides.ts';
import { eventsDifferences, forEachContent } from '../stored-events.ts';
import type { Stores } from '../stores.ts';
import type { TaskIndex } from './task-index.ts';

/** Sees each file of events that is folded. */
export type Inspector = (path: string, text: string, log: ReturnType<typeof parseEvents>) => void;

/** Folds the tasks of one store that differ from the index's tip. Returns whether the settings differ too. */
async function refreshSide(
  context: Context,
  stores: Stores,
  side: Side,
  index: TaskIndex,
  inspect: Inspector,
): Promise<boolean> {
  const { objects, commit } = stores.files(side);
  const differences = diffTrees(objects, index.tips[side], commit);
  const format = differences.find(({ path }) => path === FORMAT_PATH);
  if (commit && (format || !index.tips[side]))
    index.formats[side] = parseFormat((await objects.readFiles([format?.after]))[0]?.toString());
  if (!commit) index.formats[side] = undefined;
  assertSupported(index.format, 'read');

  // Local parts come last, as they are added to their tasks' rows.
  const changed = eventsDifferences(differences);
  if (side === 'private')
    changed.sort((a, b) => Number(isLocalSubject(a.subject)) - Number(isLocalSubject(b.subject)));
  await forEachContent(
    objects,
    changed,
    ({ after }) => after,
    ({ path, subject }, content, done) => {
      const text = content?.toString() ?? '';
      const log = parseEvents(text);
      inspect(path, text, log);
      context.progress?.('Indexing tasks', done, changed.length);
      if (side === 'private' && isLocalSubject(subject))
        index.putLocalReview(uidOfSubject(subject), foldReviewLog(Registers.of(log.events)));
      if (!isTaskSubject(subject)) return;
      const row = side === 'private' ? index.rowOf(subject) : undefined;
      const isPublished = row !== undefined && !index.isPrivate(row);
      if (!isPublished)
        index.record([index.put(subject, foldTask(subject, Registers.of(log.events), side === 'private'))]);
    },
  );
  return changed.some(({ subject }) => subject === PROJECT);
}

/** Moves an index, in memory, to the stores' tips by folding the tasks that differ. From no tips, that is a rebuild. */
export async function refreshIndex(
  context: Context,
  stores: Stores,
  index: TaskIndex,
  inspect: Inspector,
): Promise<void> {
  let settingsDiffer = false;
  for (const side of SIDES) {
    if (index.tips[side] !== stores.tips[side] && (await refreshSide(context, stores, side, index, inspect)))
      settingsDiffer = true;
  }
  if (settingsDiffer) index.project = foldProject(Registers.of(await stores.projectEvents()));
  index.tips = stores.tips;
}
