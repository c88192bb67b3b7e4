import { EVERYTHING } from '../../lib/model/delta.ts';
import { NexusError } from '../../lib/model/errors.ts';
import { send, type Answer, type Input, type Name, type Output } from './api.ts';
import { changed } from './live.ts';
import { attempt, sentence, toast, type Toast } from './toasts.ts';

/** What to say of a change. One with no words gets no toast. */
type Words<Value> = string | ((value: Value) => string | Toast);

/** This page's transactions, the latest last, with what was said of each. */
const undoable = new Map<string, string | undefined>();

export async function undo(transaction = [...undoable.keys()].at(-1)): Promise<void> {
  if (transaction === undefined) return toast({ text: 'Nothing to undo' });
  const said = undoable.get(transaction);
  undoable.delete(transaction);
  const { value } = await send<Output<'undoTransaction'>>(
    'undoTransaction',
    JSON.stringify({ transaction }),
  ).catch((error: unknown) => {
    // With no answer, the next try is for the same change.
    if (error instanceof NexusError && error.code === 'remote_unreachable') undoable.set(transaction, said);
    throw error;
  });
  changed.send(EVERYTHING);
  const redo = (): void => attempt(change('undoTransaction', { transaction: value.transaction }, 'Redone'));
  toast({
    text: 'Undone',
    hint: said ?? `The last change to ${value.tasks.join(', ') || 'the settings'}`,
    actions: [{ label: 'Redo', run: redo }],
  });
}

export function announce<Value>({ value, transaction, notices }: Answer<Value>, words?: Words<Value>): Value {
  // The socket will say so too, unless it is down.
  changed.send(EVERYTHING);
  if (notices) toast({ text: sentence(notices) });
  if (transaction !== null) undoable.set(transaction, undefined);
  if (transaction === null || words === undefined) return value;
  const said = typeof words === 'string' ? words : words(value);
  const shown: Toast = typeof said === 'string' ? { text: said } : said;
  undoable.set(transaction, shown.text);
  shown.actions = [...(shown.actions ?? []), { label: 'Undo', run: () => attempt(undo(transaction)) }];
  toast(shown);
  return value;
}

/** Runs an operation that writes. With `words`, a toast offers to undo it. */
export async function change<Called extends Name>(
  name: Called,
  input: Input<Called>,
  words?: Words<Output<Called>>,
): Promise<Output<Called>> {
  return announce(await send<Output<Called>>(name, JSON.stringify(input)), words);
}
