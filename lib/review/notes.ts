import { repositoryOf, type Context } from '../store/context.ts';
import { readSettings } from '../store/local-state.ts';
import { updateNotes } from '../store/remote/notes.ts';

/** Puts the verdicts in the commits' notes. */
export function refreshNotes(context: Context): Promise<void> {
  return updateNotes(context, readSettings(repositoryOf(context)).remote);
}
