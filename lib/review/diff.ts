import * as v from 'valibot';
import { compareText, groupBy } from '../model/collections.ts';
import { countLines } from '../model/diff/edits.ts';
import { excerptsOf, hunksOf, type Hunk, type KeptLines } from '../model/diff/hunks.ts';
import { NexusError } from '../model/errors.ts';
import { pathOf, type Version } from '../model/review/manifest.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import * as inputs from '../tasks/inputs.ts';
import { decoderFor } from './code.ts';
import { interdiff, type Difference } from './interdiff.ts';
import { fileNamed } from './locating.ts';
import { filesByPath } from './placing.ts';
import { readReview, type Review } from './review.ts';
import { conversationsIn, placeThreads, type Thread } from './threads.ts';
import { isViewed } from './viewed.ts';

const GENERATED =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|(yarn|bun|Cargo|Gemfile|composer|poetry|uv|Pipfile|flake)\.lock)$|\.min\.(js|css)$|\.(js|css)\.map$/;
const MOST_OPEN_LINES = 10_000;
/** A file of few but endless lines is minified. */
const LONGEST_AVERAGE_LINE = 2000;

export interface FileDiff {
  path: string;
  /** `unchanged` is a file that two revisions have alike, and that is here for its threads. */
  status: 'added' | 'deleted' | 'modified' | 'renamed' | 'copied' | 'unchanged';
  old: Version | null;
  new: Version | null;
  added: number;
  removed: number;
  /** Why its hunks are left out, but for those that carry a thread. Naming the file opens it. */
  collapsed: 'generated' | 'large' | null;
  viewed: boolean;
  /** Between the two revisions, the author settled a conflict with the base in it. */
  conflicted: boolean;
  hunks: Hunk[];
  /** How many lines its new side has; null where no hunk is shown. */
  length: number | null;
}

export interface ReviewDiff {
  id: string;
  /** Null is the base of `to`. */
  from: number | null;
  to: number;
  files: FileDiff[];
  /** Placed on `to`. Of the findings, the open ones. */
  threads: Thread[];
}

const diffInput = v.strictObject({
  id: inputs.taskId(),
  from: v.optional(inputs.count('the revision'), 0),
  to: v.optional(inputs.count('the revision')),
  files: inputs.list(v.string()),
  context: v.optional(inputs.count('the context'), 3),
  /** Leaves out every hunk. */
  stat: inputs.flag(),
  threads: v.optional(v.boolean(), true),
  words: v.optional(v.boolean(), true),
});

function statusOf({ old, new: now, copied, edits, before }: Difference): FileDiff['status'] {
  if (!old || !now) return old ? 'deleted' : 'added';
  if (old.path !== now.path) return copied ? 'copied' : 'renamed';
  return old === now && edits.length === 0 && !before ? 'unchanged' : 'modified';
}

function reasonToCollapse(file: Difference, changedLines: number): FileDiff['collapsed'] {
  if (changedLines === 0) return null;
  if (GENERATED.test(pathOf(file))) return 'generated';
  const isMinified =
    !file.old && file.new!.size > changedLines * LONGEST_AVERAGE_LINE && file.new!.size > 100_000;
  return changedLines > MOST_OPEN_LINES || isMinified ? 'large' : null;
}

async function diffOf(review: Review, input: v.InferOutput<typeof diffInput>): Promise<ReviewDiff> {
  const to = review.revision(input.to);
  const from = input.from === 0 ? undefined : review.revision(input.from);
  if (from && from.number > to.number)
    throw new NexusError(
      'invalid_input',
      `revision ${from.number} comes after revision ${to.number}`,
      `Use --from ${to.number} --to ${from.number}.`,
    );
  const code = await review.code(to.id);
  if (code.manifest.files.length === 0)
    throw new NexusError(
      'damaged_store',
      `the files of revision ${to.number} are not in the store`,
      `Record the change again with \`nexus review start ${review.id}\`, after a commit.`,
    );
  const own = filesByPath(code);
  const conversations = input.threads
    ? conversationsIn(review).filter(({ finding, resolved }) => !finding || !resolved)
    : [];
  let threads = await placeThreads(review, conversations, to);

  const differences: Difference[] = from
    ? (await interdiff(await review.code(from.id), code)).differences
    : [...own.values()];
  const differing = new Set(differences.map(pathOf));
  const discussed = new Set(threads.flatMap(({ file, resolved }) => (resolved ? [] : file)));
  for (const [path, { new: version }] of own)
    if (version && discussed.has(path) && !differing.has(path))
      differences.push({ old: version, new: version, copied: false, edits: [] });
  const where = from ? `revision ${to.number}, against revision ${from.number},` : `revision ${to.number}`;
  const named = new Set(input.files.map((typed) => fileNamed(review, differences, typed, where)));
  const chosen = (named.size > 0 ? [...named] : differences).toSorted((a, b) =>
    compareText(pathOf(a), pathOf(b)),
  );
  if (named.size > 0) threads = threads.filter(({ file }) => chosen.some((one) => pathOf(one) === file));

  // Between two revisions the old side is not the base, so the lines of its threads are not there.
  const inline = threads.filter(
    ({ line, side, resolved }) => line !== null && (!from || (side === 'new' && !resolved)),
  );
  const threadsByPath = groupBy(inline, ({ file }) => file);
  const plans = chosen.map((file) => {
    const counts = countLines(file.edits);
    const collapsed = named.has(file) ? null : reasonToCollapse(file, counts.added + counts.removed);
    const kept = (threadsByPath.get(pathOf(file)) ?? []).map(({ side, line, endLine }): KeptLines => ({
      side,
      at: line! - 1,
      end: endLine!,
    }));
    return {
      file,
      counts,
      collapsed,
      kept,
      isShown: !input.stat && (kept.length > 0 || (!collapsed && file.edits.length > 0)),
    };
  });
  await code.load(
    plans.flatMap(({ file, isShown }) => (isShown ? [file.before ? null : file.old, file.new] : [])),
  );

  const files = plans.map(({ file, counts, collapsed, kept, isShown }): FileDiff => {
    const path = pathOf(file);
    const comparison = {
      before: file.before ?? code.lines(file.old),
      after: code.lines(file.new),
      edits: file.edits,
    };
    const options = {
      context: input.context,
      kept,
      words: input.words && !collapsed,
      decode: decoderFor(comparison.before, comparison.after),
    };
    const hunks = isShown ? hunksOf(comparison, options) : [];
    const viewed = own.has(path) && isViewed(review, own.get(path)!);
    return {
      path,
      status: statusOf(file),
      old: file.old,
      new: file.new,
      ...counts,
      collapsed,
      viewed,
      length: isShown ? comparison.after.length : null,
      conflicted: file.conflicted ?? false,
      hunks: collapsed ? excerptsOf(hunks, options) : hunks,
    };
  });
  return { id: review.id, from: from?.number ?? null, to: to.number, files, threads };
}

/** A revision against its base or, with `from`, what its author has changed since that revision. */
export const reviewDiff = defineOperation({
  name: 'review diff',
  input: diffInput,
  surfaces: EVERY_SURFACE,
  run: (context, input) => readReview(context, input.id, (review) => diffOf(review, input)),
});
