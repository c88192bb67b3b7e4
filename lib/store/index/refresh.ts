import { diffTrees } from '../../git/diff-tree.ts';
import { withObjects } from '../../git/objects.ts';
import type { Repository } from '../../git/repository.ts';
import { assertSupported, parseFormat } from '../../model/format.ts';
import { foldProject } from '../../model/project.ts';
import { foldTask } from '../../model/task.ts';
import type { Context } from '../context.ts';
import { FORMAT_PATH, PROJECT } from '../layout.ts';
import { eventsDifferences, forEachContent, registersIn } from '../stored-events.ts';
import type { TaskIndex } from './task-index.ts';

/** Moves an index, in memory, to any other tip by folding the tasks that differ. From no tip, that is a rebuild. */
export function refreshIndex(
  context: Context,
  repository: Repository,
  index: TaskIndex,
  tip: string,
): Promise<void> {
  return withObjects(repository, tip, async (objects) => {
    const differences = diffTrees(objects, index.tip, tip);
    const format = differences.find(({ path }) => path === FORMAT_PATH);
    if (format || index.tip === undefined) {
      const [content] = await objects.readFiles([format?.after]);
      index.format = parseFormat(content?.toString());
    }
    assertSupported(index.format, 'read');

    const changed = eventsDifferences(differences);
    await forEachContent(
      objects,
      changed,
      ({ after }) => after,
      ({ subject }, content, done) => {
        const registers = registersIn(content);
        if (subject === PROJECT) index.project = foldProject(registers);
        else index.record([index.put(subject, foldTask(subject, registers))]);
        context.progress?.('Indexing tasks', done, changed.length);
      },
    );
    index.tip = tip;
  });
}
