import type { Priority, Status } from '../../model/vocabulary.ts';

/** For each of our values: the words that mean just that, then the words for which it is the nearest we have. */
type Synonyms<Value> = [value: Value, same: string, near: string][];

const STATUS_WORDS: Synonyms<Status> = [
  [
    'todo',
    'todo open',
    'new pending backlog draft ready planned blocked deferred onhold waiting pinned notstarted reopened triage',
  ],
  ['in-progress', 'inprogress', 'doing started active wip hooked working ongoing indevelopment implementing'],
  [
    'in-review',
    'inreview',
    'review reviewing needsreview codereview readyforreview testing intesting qa verify',
  ],
  ['done', 'done closed', 'complete completed finished resolved fixed shipped released merged deployed'],
  [
    'canceled',
    'canceled cancelled',
    'wontdo wontfix rejected abandoned dropped duplicate invalid obsolete archived notplanned superseded',
  ],
];

const PRIORITY_WORDS: Synonyms<Priority> = [
  ['urgent', 'urgent 0 p0', 'critical blocker highest immediate asap'],
  ['high', 'high 1 p1', 'major important h'],
  ['normal', 'normal medium 2 p2', 'med moderate default none m'],
  ['low', 'low 3 p3', '4 p4 5 p5 minor lowest trivial backlog someday l'],
];

export interface Nearest<Value> {
  value: Value;
  /** `same` loses nothing; `unknown` means that the word said nothing to us and `value` is the default. */
  match: 'same' | 'near' | 'unknown';
}

function matcher<Value>(synonyms: Synonyms<Value>, fallback: Value): (word: string) => Nearest<Value> {
  const known = new Map<string, Nearest<Value>>();
  for (const [value, same, near] of synonyms) {
    for (const word of same.split(' ')) known.set(word, { value, match: 'same' });
    for (const word of near.split(' ')) known.set(word, { value, match: 'near' });
  }
  return (word) =>
    known.get(word.toLowerCase().replace(/[^a-z\d]/g, '')) ?? { value: fallback, match: 'unknown' };
}

export const nearestStatus = matcher(STATUS_WORDS, 'todo');
export const nearestPriority = matcher(PRIORITY_WORDS, 'normal');
