import * as v from 'valibot';
import { currentBranch } from '../git/refs.ts';
import type { TaskSummary } from '../model/task.ts';
import type { Status } from '../model/vocabulary.ts';
import { defineOperation, EVERY_SURFACE } from '../store/operation.ts';
import { read } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import { selectRows } from './select.ts';

const MOST_SHOWN = 5;

/** The first tasks of a kind, and how many there are in all. */
export interface Sample {
  tasks: TaskSummary[];
  count: number;
}

export interface Overview {
  project: string;
  branch: string | null;
  counts: Record<Status | 'blocked', number>;
  /** The open tasks that were started on this branch, or are scoped to it. */
  tasks: TaskSummary[];
  /** Other tasks that are in progress or in review. */
  active: Sample;
  overdue: Sample;
  conflicted: Sample;
  ready: Sample;
}

function overviewOf(view: View): Overview {
  const branch = currentBranch(view.repository) ?? null;
  const rowsOf = (query: string): number[] => selectRows(view, { query }).rows;
  const sample = (rows: number[]): Sample => ({
    tasks: view.summaries(rows.slice(0, MOST_SHOWN)),
    count: rows.length,
  });

  const counts: Overview['counts'] = {
    todo: 0,
    'in-progress': 0,
    'in-review': 0,
    done: 0,
    canceled: 0,
    blocked: 0,
  };
  for (const row of selectRows(view, { query: '', all: true }).rows) {
    counts[view.status(row)]++;
    if (view.isBlocked(row)) counts.blocked++;
  }
  const here = new Set(branch === null ? [] : view.select('open', view.branchTest(branch)));
  return {
    project: view.projectName,
    branch,
    counts,
    tasks: view.summaries([...here]),
    active: sample(rowsOf('is=open !status=todo').filter((row) => !here.has(row))),
    overdue: sample(rowsOf('is=overdue')),
    conflicted: sample(rowsOf('is=conflicted')),
    ready: sample(rowsOf('is=ready')),
  };
}

export const overview = defineOperation({
  name: 'status',
  input: v.strictObject({}),
  surfaces: EVERY_SURFACE,
  run: (context) => read(context, overviewOf),
});
