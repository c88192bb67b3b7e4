import type { CommitAction } from './commit-links.ts';

/** On any line, as a squash indents the messages that it gathers or makes a list of them. hooks/common.sh has the same words. */
const TRAILER = /^([ \t*-]*)(task|closes|fixes|resolves|reopens)[ \t]*:(.*)$/gim;
const REVERT =
  /^[ \t]*This reverts commit ([\da-f]{7,64})\b(?:[^\n]*, reversing\s+changes made to ([\da-f]{7,64}))?/gm;
const MOST_IDS = 200;

export interface Trailer {
  action: Exclude<CommitAction, 'reverts'>;
  /** Ids that were written with only spaces between them. They count all or none, as they may be a sentence. */
  ids: string[];
  /** It comes from a commit that this one squashes. */
  squashed: boolean;
}

export interface Revert {
  commit: string;
  /** For a merge, the parent that stays. */
  mainline: string | undefined;
}

export function parseTrailers(message: string): Trailer[] {
  const trailers = [...message.matchAll(TRAILER)].flatMap(([, lead, word, value]) => {
    const key = word!.toLowerCase();
    const action = key === 'task' ? 'links' : key === 'reopens' ? 'reopens' : 'closes';
    // What follows in brackets is a remark, and `#12` or a URL is another tracker's.
    const groups = value!
      .replace(/\(.*/, '')
      .split(',')
      .map((group) => group.split(/\s+/).map((id) => id.replace(/\.$/, '')));
    return groups.map((ids): Trailer => ({
      action,
      ids: ids.filter((id) => id !== '' && id !== '@' && !/#|:\/\//.test(id)),
      squashed: lead !== '',
    }));
  });
  return trailers.filter(({ ids }) => ids.length > 0 && ids.length <= MOST_IDS);
}

export function parseReverts(message: string): Revert[] {
  return [...message.matchAll(REVERT)].map(([, commit, mainline]) => ({ commit: commit!, mainline }));
}
