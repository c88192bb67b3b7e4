import { NexusError } from '../model/errors.ts';
import type { Values } from '../model/event.ts';
import { dependencyCycle, parentCycle } from '../model/graph.ts';
import { pointedAt } from '../model/task.ts';
import type { Transaction } from '../store/transaction.ts';
import type { View } from '../store/view.ts';

const MOST_STEPS = 12;

/** The start and the end of a long path. */
function abridged(steps: string[]): string[] {
  return steps.length <= MOST_STEPS
    ? steps
    : [...steps.slice(0, MOST_STEPS - 3), `… ${steps.length - MOST_STEPS + 1} more …`, ...steps.slice(-2)];
}

/** A cycle in words, such as "a depends on b, which is the parent of a". */
export function describeCycle(view: View, cycle: number[]): string {
  const ids = view.ids(cycle);
  const steps = cycle.slice(1).map((next, at) => {
    const from = cycle[at]!;
    const isDependency = view.deps(from).includes(next);
    const kinship = view.parent(from) === next ? 'is a child of' : 'is the parent of';
    return `${isDependency ? 'depends on' : kinship} ${ids[at + 1]}`;
  });
  return `${ids[0]} ${abridged(steps).join(', which ')}`;
}

/** Refuses the dependencies and the parent that `written` has just given a task, if one closes a cycle. */
export function assertNoCycle(transaction: Transaction, uid: string, written: Values): void {
  const { view, index } = transaction;
  const row = index.rowOf(uid)!;
  for (const [name, value] of Object.entries(written)) {
    const other = name.startsWith('link/') ? undefined : pointedAt(name, value);
    const otherRow = other === undefined ? undefined : index.rowOf(other);
    if (otherRow === undefined || !index.isLive(otherRow)) continue;
    const cycle = (name === 'parent' ? parentCycle : dependencyCycle)(view, row, otherRow);
    if (!cycle) continue;
    throw new NexusError(
      'cycle',
      `that would make a cycle: ${abridged(view.ids(cycle)).join(' → ')}`,
      `No task in it could finish: ${describeCycle(view, cycle)}.\nFirst remove a link, with \`nexus deps ID --remove DEP\` or \`nexus edit ID --parent none\`.`,
      { path: view.ids(cycle) },
    );
  }
}

/** Sets a task's values, and refuses new edges that close a cycle. Returns whether anything changed. */
export function setAcyclic(transaction: Transaction, uid: string, values: Values): boolean {
  const before = transaction.registers(uid);
  const added = Object.entries(values).filter(([name, value]) => before.get(name) !== value);
  const changed = transaction.set(uid, values);
  if (changed) assertNoCycle(transaction, uid, Object.fromEntries(added));
  return changed;
}
