import type * as nexus from 'git-nexus';
import { NexusError } from '../../lib/model/errors.ts';
import { param, setParams } from './router.ts';
import { adopt, recall, remember } from './storage.ts';

type Library = typeof nexus;
type Operations = {
  [Key in keyof Library as Library[Key] extends { definition: unknown } ? Key : never]: Library[Key];
} & {
  viewAttachment(
    context: unknown,
    input: { id: string; path: string },
  ): Promise<{ port: number; path: string }>;
};
export type Name = keyof Operations;
export type Input<Called extends Name> = Parameters<Operations[Called]>[1];
export type Output<Called extends Name> = Awaited<ReturnType<Operations[Called]>>;

export interface Answer<Value> {
  value: Value;
  /** What to undo, if it changed anything. */
  transaction: string | null;
  notices: string | null;
}

// The secret leaves the address at once, so that a link which someone copies does not carry it.
if (param('token')) {
  remember('token', param('token')!);
  setParams({ token: null }, 'replace');
}

/** After a restart, another tab may have been opened with the new one. */
export function secret(): string {
  adopt('token');
  return (recall('token') ?? '').replace(/\W/g, '');
}

let tellVersion: (version: string) => void;
/** The version of the tasks that the first answer was read from. */
export const firstVersion = new Promise<string>((resolve) => (tellVersion = resolve));

/** The plain board, if the page came with it. It serves once. */
export function takeFirstBoard(): Output<'boardOf'> | undefined {
  const block = document.querySelector('#first');
  if (!block) return undefined;
  block.remove();
  const { version, board } = JSON.parse(block.textContent);
  tellVersion(version);
  return board;
}

export async function send<Value>(path: string, body: string | FormData): Promise<Answer<Value>> {
  let response: Response;
  let value: Value & { error?: Pick<NexusError, 'code' | 'message' | 'hint'> };
  try {
    response = await fetch(`/api/${path}`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${secret()}` },
      body,
    });
    tellVersion(response.headers.get('Nexus-Version') ?? '');
    value = await response.json();
  } catch {
    tellVersion('');
    throw new NexusError(
      'remote_unreachable',
      'the board does not answer',
      'Check that `nexus serve` is still running. What you have typed is kept.',
    );
  }
  if (value?.error && !response.ok)
    throw new NexusError(value.error.code, value.error.message, value.error.hint);
  const notices = response.headers.get('Nexus-Notices');
  return {
    value,
    transaction: response.headers.get('Nexus-Transaction'),
    notices: notices && decodeURIComponent(notices),
  };
}

/** Runs an operation that changes nothing. */
export async function ask<Called extends Name>(name: Called, input: Input<Called>): Promise<Output<Called>> {
  return (await send<Output<Called>>(name, JSON.stringify(input))).value;
}
