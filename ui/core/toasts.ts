import { messageOf, NexusError } from '../../lib/model/errors.ts';
import { Signal } from './signal.ts';

const SHOWN_MS = 7000;
const MOST_SHOWN = 3;

export interface Toast {
  text: string;
  hint?: string | undefined;
  isError?: boolean;
  /** Until the user dismisses it. */
  stays?: boolean;
  actions?: { label: string; run(): void }[];
}

export const toasts = { list: [] as Toast[], moved: new Signal() };

export function dismiss(gone: Toast): void {
  toasts.list = toasts.list.filter((one) => one !== gone);
  toasts.moved.send();
}

export function toast(added: Toast): void {
  const all = [...toasts.list.filter(({ text, stays }) => stays || text !== added.text), added];
  toasts.list = all.filter(({ stays }, at) => stays || at >= all.length - MOST_SHOWN);
  toasts.moved.send();
  if (!added.stays) setTimeout(() => dismiss(added), added.isError ? SHOWN_MS * 2 : SHOWN_MS);
}

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Runs work that nobody awaits, and shows its failure. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) =>
    toast({
      text: sentence(messageOf(error)),
      hint: error instanceof NexusError ? error.hint : undefined,
      isError: true,
    }),
  );
}
