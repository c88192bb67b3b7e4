import * as v from 'valibot';
import { pathOf } from '../model/review/manifest.ts';
import { defineMutation } from '../store/mutation.ts';
import * as inputs from '../tasks/inputs.ts';
import { reviewIn, setIn } from './changing.ts';
import { fileNamed } from './locating.ts';
import { isViewed, viewedName } from './viewed.ts';

/** Marks files as viewed by the actor, in this clone, and returns every file of the revision with its mark. */
export const markViewed = defineMutation({
  name: 'review viewed',
  input: v.strictObject({
    id: inputs.taskId(),
    files: inputs.list(v.string()),
    all: inputs.flag(),
    viewed: v.optional(v.boolean(), true),
    revision: v.optional(inputs.count('the revision')),
  }),
  async apply(transaction, input): Promise<{ path: string; viewed: boolean }[]> {
    const review = await reviewIn(transaction, input.id);
    const revision = review.revision(input.revision);
    const { files } = (await review.code(revision.id)).manifest;
    const named = new Set(
      input.all
        ? files
        : input.files.map((typed) => fileNamed(review, files, typed, `revision ${revision.number}`)),
    );
    const values = [...named].map((file) => [
      viewedName(review, file),
      input.viewed ? { path: pathOf(file) } : null,
    ]);
    setIn(transaction, review, true, Object.fromEntries(values));
    return files.map((file) => ({
      path: pathOf(file),
      viewed: named.has(file) ? input.viewed : isViewed(review, file),
    }));
  },
});
