import * as v from 'valibot';
import { readDuration } from '../model/dates.ts';
import { NexusError } from '../model/errors.ts';
import { repositoryOf } from '../store/context.ts';
import { sleep } from '../store/lock.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read, tipOf } from '../store/snapshot.ts';
import * as inputs from './inputs.ts';
import { asObjects, listIn, type Presenter, type TaskList } from './list.ts';
import { selectionInput } from './select.ts';

const POLL_MS = 50;
/** A deferral can end, or the branch change, with no write. */
const RECHECK_MS = 1000;

export const readyTasksAs = <Tasks>(present: Presenter<Tasks>) =>
  defineOperation({
    name: 'ready',
    input: v.strictObject({
      ...selectionInput(),
      limit: inputs.limit(),
      /** Waits until some task is ready. */
      wait: inputs.flag(),
      timeout: v.optional(
        v.pipe(v.string(), v.transform(readDuration), v.number('the timeout must look like 30s, 10m or 2h')),
      ),
    }),
    surfaces: EVERY_SURFACE,
    async run(context, input): Promise<TaskList<Tasks>> {
      const selection = { ...input, query: `is=ready ${input.query}`, all: false };
      const deadline = Date.now() + (input.timeout ?? Infinity);
      for (;;) {
        const { list, tip } = await read(context, (view) => ({
          list: listIn(view, selection, present),
          tip: view.index.tip,
        }));
        if (list.count > 0 || !input.wait) return list;
        if (Date.now() >= deadline) {
          throw new NexusError(
            'timed_out',
            'no task became ready in time',
            'Run `nexus list is=blocked` to see what they wait for.',
          );
        }
        const repository = repositoryOf(context);
        const recheck = Math.min(Date.now() + RECHECK_MS, deadline);
        while (Date.now() < recheck && tipOf(repository) === tip) {
          context.signal?.throwIfAborted();
          await sleep(POLL_MS);
        }
      }
    },
  });

export const readyTasks = readyTasksAs(asObjects);
