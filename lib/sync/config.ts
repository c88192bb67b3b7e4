import * as v from 'valibot';
import { ATTACHMENT_LIMITS } from '../model/attachments.ts';
import { NexusError } from '../model/errors.ts';
import { didYouMean } from '../model/suggest.ts';
import { repositoryOf, type Context } from '../store/context.ts';
import { PROJECT } from '../store/layout.ts';
import { changeSettings, readSettings } from '../store/local-state.ts';
import { CLI_ONLY, defineOperation, validate } from '../store/operation.ts';
import { read, tipsOf } from '../store/snapshot.ts';
import type { View } from '../store/view.ts';
import { createStore, write } from '../store/write.ts';
import * as inputs from '../tasks/inputs.ts';
import { saveQuery } from '../tasks/save-query.ts';
import { assertRemote, followRemote, readRemotes, removeRefspecs } from './peers.ts';

export type Settings = Record<string, string | null>;

const LOCAL_KEYS = ['remote', 'push-remote', 'private'];
const LIMIT_KEYS = new Map(
  Object.entries(ATTACHMENT_LIMITS).map(([name, { most }]) => [`attachments.${name}`, most]),
);

function settingsOf({ index, repository }: View): Settings {
  const { name, rules, queries, attachmentLimits } = index.project;
  const local = readSettings(repository);
  const saved = Object.fromEntries(queries.map((one) => [`query.${one.name}`, one.query]));
  return {
    name,
    rules,
    ...saved,
    ...Object.fromEntries(
      Object.entries(attachmentLimits).map(([key, limit]) => [`attachments.${key}`, String(limit)]),
    ),
    remote: local.remote,
    'push-remote': local.pushRemote,
    private: String(local.private),
  };
}

function assertKey(key: string): void {
  if (LOCAL_KEYS.includes(key) || LIMIT_KEYS.has(key) || /^(name|rules|query\.[^\s"'!=<>]+)$/.test(key))
    return;
  const keys = ['name', 'rules', 'query.NAME', ...LIMIT_KEYS.keys(), ...LOCAL_KEYS];
  throw new NexusError(
    'invalid_input',
    `there is no setting '${key}'`,
    `${didYouMean(key, keys)}The settings are ${keys.join(', ')}`,
  );
}

async function setLocal(context: Context, key: string, value: string | null): Promise<void> {
  const repository = repositoryOf(context);
  tipsOf(repository);
  if (key === 'private') {
    const isPrivate =
      validate('config', inputs.choice('value for private', ['true', 'false']), value ?? 'false') === 'true';
    await createStore(context, isPrivate ? 'private' : 'shared');
    return changeSettings(repository, { private: isPrivate });
  }
  const remotes = readRemotes(repository);
  if (value !== null) assertRemote(remotes, value);
  if (key === 'push-remote') return changeSettings(repository, { pushRemote: value });
  if (value !== null) return followRemote(repository, remotes, value);
  removeRefspecs(repository, remotes);
  changeSettings(repository, { remote: null });
}

function setShared(context: Context, key: string, value: string | null): Promise<unknown> {
  if (key.startsWith('query.')) return saveQuery(context, { name: key.slice('query.'.length), query: value });
  const most = LIMIT_KEYS.get(key);
  if (most && value !== null && !(/^[1-9]\d*$/.test(value) && Number(value) <= most))
    throw new NexusError(
      'invalid_input',
      `${key} must be a whole number from 1 to ${most}`,
      'Nothing was changed.',
    );
  return write(context, { operation: 'config' }, async (transaction) => {
    await transaction.load([PROJECT]);
    transaction.set(PROJECT, { [key.replace('.', '/')]: value });
  });
}

/** Reads the settings or, given a key, that one. With a value it sets it first; null unsets it. */
export const configure = defineOperation({
  name: 'config',
  input: v.strictObject({
    key: v.optional(inputs.name('key')),
    value: v.nullish(inputs.filledText('value')),
  }),
  surfaces: CLI_ONLY,
  async run(context, { key, value }): Promise<Settings> {
    if (key === undefined) return read(context, settingsOf);
    assertKey(key);
    if (value !== undefined) await (LOCAL_KEYS.includes(key) ? setLocal : setShared)(context, key, value);
    return read(context, (view) => ({ [key]: settingsOf(view)[key] ?? null }));
  },
});
