import { mergeIntoStore } from '../../lib/store/merge.ts';
import { repositoryOf } from '../../lib/store/context.ts';
import { cleanEnv, REF, Sandbox } from './sandbox.ts';

/** Another repository, with another user, that starts from the same tasks. */
export function replicaOf(original: Sandbox, user: string) {
  const replica = new Sandbox(undefined, cleanEnv(undefined, user));
  replica.time = original.time;
  replica.git('init', '--quiet');
  replica.git('fetch', '--quiet', original.dir, `${REF}:${REF}`);
  return replica;
}

export function merge(into: Sandbox, from: Sandbox) {
  into.git('fetch', '--quiet', from.dir, `+${REF}:refs/incoming`);
  return mergeIntoStore(into.context, repositoryOf(into.context), from.tip());
}

export async function exchange(a: Sandbox, b: Sandbox) {
  await merge(a, b);
  await merge(b, a);
}
