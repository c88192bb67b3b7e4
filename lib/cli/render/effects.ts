import type { CommitEffect } from '../../sync/commits/occasion.ts';
import type { Screen } from '../screen.ts';
import { markOf } from './tasks.ts';

export function effectLine({ id, from, to }: CommitEffect, { style }: Screen): string {
  const [mark, paint] = markOf({ status: to, blocked: false }, style);
  return `${paint(mark)} ${style.cyan(id)} is now ${to} ${style.dim(`(was ${from})`)}`;
}

export function effectRow({ id, from, to }: CommitEffect): string[] {
  return ['commit', id, from, to];
}
