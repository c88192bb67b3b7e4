import { diffTrees } from '../../git/diff-tree.ts';
import { isFile } from '../../git/tree.ts';
import { FORMAT_PATH, isRendering } from '../../store/layout.ts';
import { withFiles } from '../../store/snapshot.ts';
import { forEachContent } from '../../store/stored-events.ts';
import type { View } from '../../store/view.ts';
import { archiveHeader, archiveLine } from '../archive.ts';

/** Everything in the shared store, and in the private one if asked: deleted tasks and unknown files too. */
export function archiveOf(view: View, withPrivate: boolean): Promise<string> {
  return withFiles(view, async (stores) => {
    const lines: string[] = [];
    for (const side of stores.sides.filter((one) => withPrivate || one === 'shared')) {
      const { objects, commit } = stores.files(side);
      const files = diffTrees(objects, undefined, commit).filter(
        ({ path, after }) => isFile(after) && path !== FORMAT_PATH && !isRendering(path),
      );
      await forEachContent(
        objects,
        files,
        ({ after }) => after,
        ({ path }, content, done) => {
          lines.push(archiveLine({ side, path, content: content! }));
          view.context.progress?.('Exporting tasks', done, files.length);
        },
      );
    }
    return archiveHeader(view.index.format, lines.length) + lines.join('');
  });
}
