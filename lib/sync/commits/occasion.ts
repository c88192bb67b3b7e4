import type { Status } from '../../model/vocabulary.ts';

/** What commits have just done to a task. */
export interface CommitEffect {
  id: string;
  from: Status;
  to: Status;
}

/** What a hook knows that the branches do not show. */
export interface Occasion {
  /** The commit that the user has just made. */
  fresh?: string | undefined;
  /** The user has just merged a branch here, rather than pulled. */
  mergedNow?: boolean;
}
