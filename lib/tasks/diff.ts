import * as v from 'valibot';
import { diffTrees } from '../git/diff-tree.ts';
import { askGit } from '../git/process.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { resolveRevision } from '../store/revision.ts';
import { read, withFiles } from '../store/snapshot.ts';
import { eventsDifferences } from '../store/stored-events.ts';
import { compareEvents, type TaskChanges } from './changes.ts';

/** How the tasks differ between two revisions or dates. `to` defaults to now, and `from` to just before it. */
export const diffTasks = defineOperation({
  name: 'diff',
  input: v.strictObject({ from: v.optional(v.string()), to: v.optional(v.string()) }),
  surfaces: EVERY_SURFACE,
  run: (context, input) =>
    read(context, (view) =>
      withFiles(view, async ({ objects }): Promise<TaskChanges[]> => {
        const { repository } = view;
        const to = input.to === undefined ? view.index.tip : resolveRevision(context, repository, input.to);
        const from =
          input.from === undefined
            ? askGit(repository, ['rev-parse', '--verify', '--quiet', `${to}^`])
            : resolveRevision(context, repository, input.from);
        const differences = eventsDifferences(diffTrees(objects, from, to));
        const contents = await objects.readFiles(differences.flatMap(({ before, after }) => [before, after]));
        return differences.flatMap(
          ({ subject }, at) => compareEvents(view, subject, contents[at * 2], contents[at * 2 + 1]) ?? [],
        );
      }),
    ),
});
