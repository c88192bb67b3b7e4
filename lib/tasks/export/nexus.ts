import { diffTrees } from '../../git/diff-tree.ts';
import { isFile } from '../../git/tree.ts';
import { FORMAT_PATH, isRendering } from '../../store/layout.ts';
import { withFiles } from '../../store/snapshot.ts';
import { forEachContent } from '../../store/stored-events.ts';
import type { View } from '../../store/view.ts';
import { archiveHeader, archiveLine } from '../archive.ts';

/** Everything in the ref, deleted tasks and unknown files too. */
export function archiveOf(view: View): Promise<string> {
  return withFiles(view, async ({ objects }) => {
    const all = diffTrees(objects, undefined, view.index.tip);
    const files = all.filter(
      ({ path, after }) => isFile(after) && path !== FORMAT_PATH && !isRendering(path),
    );
    const lines = [archiveHeader(view.index.format, files.length)];
    await forEachContent(
      objects,
      files,
      ({ after }) => after,
      ({ path }, content, done) => {
        lines.push(archiveLine({ path, content: content! }));
        view.context.progress?.('Exporting tasks', done, files.length);
      },
    );
    return lines.join('');
  });
}
