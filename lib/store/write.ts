import { CommitFiles } from '../git/commit-files.ts';
import { writeCommit } from '../git/commit.ts';
import type { Identity } from '../git/identity.ts';
import { moveRef } from '../git/move-ref.ts';
import { withObjects } from '../git/objects.ts';
import { readRef } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { NexusError } from '../model/errors.ts';
import { assertSupported, NEW_FORMAT } from '../model/format.ts';
import { formatMessage } from './commit-message.ts';
import { reflogMark } from './commits.ts';
import { actorOf, repositoryOf, type Context } from './context.ts';
import { TaskIndex } from './index/task-index.ts';
import { FORMAT_PATH, TASKS_REF } from './layout.ts';
import { withLock } from './lock.ts';
import { ifWritable, tipOf, withIndex } from './snapshot.ts';
import { Transaction } from './transaction.ts';

const MOST_ATTEMPTS = 50;

export interface WriteOptions {
  /** The name that the log shows. */
  operation: string;
  /** Runs the change and returns its result, but keeps nothing. */
  dryRun?: boolean | undefined;
}

type Change<T> = (transaction: Transaction) => T | Promise<T>;

/** Runs `attempt` in the writers' queue until it wins its compare-and-swap. It returns undefined when it loses. */
export function untilLanded<T>(
  repository: Repository,
  attempt: () => Promise<{ result: T } | undefined>,
): Promise<T> {
  return withLock(repository, async () => {
    for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
      const landed = await attempt();
      if (landed) return landed.result;
    }
    throw new NexusError(
      'lost_race',
      `something else keeps moving ${TASKS_REF}`,
      'Nothing was changed. Try again.',
    );
  });
}

function attemptOn<T>(
  context: Context,
  repository: Repository,
  actor: Identity,
  index: TaskIndex,
  { operation, dryRun }: WriteOptions,
  change: Change<T>,
): Promise<{ result: T } | undefined> {
  const { tip } = index;
  assertSupported(index.format, 'write');
  return withObjects(repository, tip, async (objects) => {
    const transaction = new Transaction(context, actor, index, new CommitFiles(objects, tip));
    const result = await change(transaction);
    // An undo is recorded even if others have done its work, so that the next one steps further back.
    if (dryRun || (transaction.changeCount === 0 && !transaction.undoes)) return { result };

    const { id, undoes, changedSubjects: subjects } = transaction;
    let publishIndex: ((tip: string) => void) | undefined;
    const commit = await writeCommit(transaction.files, {
      parents: tip === undefined ? [] : [tip],
      author: actor,
      time: transaction.startedAt,
      message: formatMessage({ id, operation, subjects, count: subjects.length, undoes }),
      changes: transaction.changes(),
      changeCount: transaction.changeCount,
      meanwhile: () => ifWritable(() => (publishIndex = index.stage())),
    });
    const reason = `nexus ${operation}${reflogMark(repository)}`;
    if (!moveRef(repository, { name: TASKS_REF, from: tip, to: commit, reason, by: actor })) return undefined;
    ifWritable(() => publishIndex?.(commit));
    return { result };
  });
}

/**
 * Makes one durable transaction, or none if `change` throws or changes nothing.
 * If the ref moves meanwhile, `change` runs again on the new snapshot, so it must have no other effect.
 */
export function write<T>(context: Context, options: WriteOptions, change: Change<T>): Promise<T> {
  const repository = repositoryOf(context);
  tipOf(repository);
  const actor = actorOf(context, repository);
  return untilLanded(repository, () =>
    withIndex(context, repository, tipOf(repository), (index) =>
      attemptOn(context, repository, actor, index, options, change),
    ),
  );
}

/** Starts the ref with no tasks. Returns false, and does nothing, if the ref exists. */
export function createStore(context: Context, repository: Repository): Promise<boolean> {
  const actor = actorOf(context, repository);
  return untilLanded(repository, async () => {
    if (readRef(repository, TASKS_REF) !== undefined) return { result: false };
    return attemptOn(
      context,
      repository,
      actor,
      TaskIndex.empty(repository),
      { operation: 'init' },
      (transaction) => {
        transaction.putFile({ path: FORMAT_PATH, to: Buffer.from(`${JSON.stringify(NEW_FORMAT)}\n`) });
        return true;
      },
    );
  });
}
