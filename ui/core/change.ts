import { send, type Answer, type Input, type Name, type Output } from './api.ts';
import { changed, EVERYTHING } from './live.ts';
import { attempt, sentence, toast, type Toast } from './toasts.ts';

/** What to say of a change. One with no words gets no toast. */
type Words<Value> = string | ((value: Value) => string | Toast);

/** This page's transactions, the latest last. */
const undoable: string[] = [];

export async function undo(transaction = undoable.at(-1)): Promise<void> {
  if (transaction === undefined) return toast({ text: 'Nothing to undo' });
  if (undoable.includes(transaction)) undoable.splice(undoable.indexOf(transaction), 1);
  const { value } = await send<Output<'undoTransaction'>>('undoTransaction', JSON.stringify({ transaction }));
  changed.send(EVERYTHING);
  const redo = (): void => attempt(change('undoTransaction', { transaction: value.transaction }, 'Redone'));
  toast({ text: 'Undone', actions: [{ label: 'Redo', run: redo }] });
}

export function announce<Value>({ value, transaction, notices }: Answer<Value>, words?: Words<Value>): Value {
  // The socket will say so too, unless it is down.
  changed.send(EVERYTHING);
  if (notices) toast({ text: sentence(notices) });
  if (transaction === null || words === undefined) return value;
  undoable.push(transaction);
  const said = typeof words === 'string' ? words : words(value);
  const shown: Toast = typeof said === 'string' ? { text: said } : said;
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
