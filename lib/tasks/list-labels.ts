import * as v from 'valibot';
import { compareText } from '../model/collections.ts';
import { foldCase } from '../model/ids.ts';
import type { Label } from '../model/project.ts';
import { facet } from '../model/search-text.ts';
import { isOpen } from '../model/vocabulary.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';

export interface LabelUse extends Label {
  open: number;
  total: number;
}

/** The catalogue's labels and every other tag in use, with how many tasks have each. */
export const listLabels = defineOperation({
  name: 'tag',
  input: v.strictObject({}),
  surfaces: EVERY_SURFACE,
  run: (context) =>
    read(context, (view): { labels: LabelUse[] } => {
      const labels = new Map(
        view.index.project.labels.map((label) => [foldCase(label.name), { ...label, open: 0, total: 0 }]),
      );
      for (const { tags, status } of view.summaries(view.select('all', view.facetsContain(facet('tags'))))) {
        for (const name of tags) {
          const label = labels.get(foldCase(name)) ?? {
            name,
            color: null,
            description: null,
            open: 0,
            total: 0,
          };
          labels.set(foldCase(name), label);
          label.total++;
          if (isOpen(status)) label.open++;
        }
      }
      return { labels: [...labels].toSorted(([a], [b]) => compareText(a, b)).map(([, label]) => label) };
    }),
});
