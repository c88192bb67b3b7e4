import type { TaskSummary } from './task.ts';

/** What the board's socket sends when anything has changed. */
export interface Delta {
  /** The tasks that changed, as they are now, and the uids of those that are gone. */
  tasks: TaskSummary[];
  removed: string[];
  /** So much has changed, or something so general, that everything should be read again. */
  everything: boolean;
}

export const EVERYTHING: Delta = { tasks: [], removed: [], everything: true };
