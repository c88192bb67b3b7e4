import { NexusError } from '../model/errors.ts';
import { asText } from '../model/json.ts';
import { LIMITS } from '../model/limits.ts';
import type { Place } from './process.ts';
import { userSettings } from './user-cache.ts';

export interface Identity {
  name: string;
  /** Empty if unknown. */
  email: string;
}

/** Drops what a commit's author line cannot hold. */
function clean(text: string | undefined): string {
  return (text ?? '')
    .replace(/[^ -;=?-~\u00a0-\uffff]/g, '')
    .trim()
    .slice(0, LIMITS.nameCharacters);
}

/** Git's user, by git's own order of precedence, but never guessed from the host's name. */
function configuredUser(place: Place): Identity {
  const settings = userSettings(place);
  const setting = (key: string): string =>
    asText(settings[`author.${key}`]) ?? asText(settings[`user.${key}`]) ?? '';
  const { env } = place;
  return {
    name: clean(env.GIT_AUTHOR_NAME || setting('name')),
    email: clean(env.GIT_AUTHOR_EMAIL || setting('email') || env.EMAIL),
  };
}

/** Who acts: `author`, as `Name` or `Name <email>`, or else git's user. */
export function identify(place: Place, author: string | undefined): Identity {
  const [name, email] = author?.split('<') ?? [];
  const identity = author
    ? { name: clean(name) || clean(email), email: clean(email) }
    : configuredUser(place);
  if (identity.name !== '') return identity;
  throw new NexusError(
    'no_identity',
    'git does not know who you are',
    'Run `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`, or pass --author NAME.',
  );
}

/** The `author` or `committer` line of a commit, after that word. */
export function signature({ name, email }: Identity, time: number): string {
  return `${name} <${email}> ${Math.max(1, Math.floor(time / 1000))} +0000`;
}
