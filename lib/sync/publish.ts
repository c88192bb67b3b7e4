import * as v from 'valibot';
import { NexusError } from '../model/errors.ts';
import type { Values } from '../model/event.ts';
import { splitName } from '../model/registers.ts';
import { pointedAt } from '../model/task.ts';
import { attachmentPath } from '../store/layout.ts';
import { defineMutation } from '../store/mutation.ts';
import type { Transaction } from '../store/transaction.ts';
import { contentsOf } from '../tasks/attachments/stored.ts';
import { changeEach, loadTargets, targetsInput, type Target } from '../tasks/targets.ts';

/** A task's present state. Its aliases stay behind, as they are made of its former titles, and so do its removed checks. */
function presentValues(transaction: Transaction, uid: string): Values {
  const registers = transaction.registers(uid);
  const checks = new Set(transaction.index.task(transaction.index.rowOf(uid)!).checks?.map(({ key }) => key));
  const isPresent = (name: string): boolean => {
    const [family, member] = splitName(name);
    if (/^(check|check-result|evidence)$/.test(family) && !checks.has(splitName(member)[0])) return false;
    return registers.get(name) !== null && family !== 'alias';
  };
  return Object.fromEntries(
    registers
      .names()
      .filter(isPresent)
      .map((name) => [name, registers.get(name)]),
  );
}

/** Copies the contents of the attachments that the tasks have now. Earlier ones stay behind, with the history. */
async function moveAttachments(transaction: Transaction, targets: Target[]): Promise<void> {
  const { view, stores } = transaction;
  for (const { row, uid } of targets) {
    const { attachments = [] } = view.index.task(row);
    for (const [at, content] of (await contentsOf(view, stores, row, attachments)).entries())
      transaction.putFile('shared', { path: attachmentPath(uid, attachments[at]!.oid), to: content });
  }
}

function assertSelfContained({ index, view }: Transaction, targets: Target[]): void {
  const published = new Set(targets.map(({ uid }) => uid));
  for (const { row } of targets) {
    const { deps, parent, links } = index.task(row);
    const others = [deps, parent ?? [], links.map(({ uid }) => uid)]
      .flat()
      .filter((uid) => !published.has(uid));
    const hidden = others
      .flatMap((uid) => index.rowOf(uid) ?? [])
      .filter((other) => index.isPrivate(other) && index.isLive(other));
    if (hidden.length === 0) continue;
    const [id, names] = [view.id(row), view.ids(hidden)];
    throw new NexusError(
      'private_task',
      `${id} points to ${names.join(', ')}, which would stay private`,
      `Publish them together with \`nexus publish ${[id, ...names].join(' ')}\`, or remove the links.`,
    );
  }
}

/** Shares private tasks as they are now, with none of their history. */
export const publishTasks = defineMutation({
  name: 'publish',
  input: v.strictObject({ id: targetsInput().id }),
  async apply(transaction, input) {
    const { index } = transaction;
    const targets = await loadTargets(transaction, input);
    const moving = targets.filter(({ row }) => index.isPrivate(row));
    assertSelfContained(transaction, moving);

    const uids = new Set(moving.map(({ uid }) => uid));
    const staysPrivate = (uid: string | undefined): boolean =>
      uid !== undefined &&
      !uids.has(uid) &&
      [index.rowOf(uid) ?? []].flat().some((row) => index.isPrivate(row));
    // All that is left to point at a private task points at a deleted one.
    const valuesByUid = moving.map(({ uid }) => {
      const values = Object.entries(presentValues(transaction, uid)).filter(
        ([name, value]) => !staysPrivate(pointedAt(name, value)),
      );
      return [uid, Object.fromEntries(values)] as const;
    });
    await moveAttachments(transaction, moving);
    transaction.publish(new Map(valuesByUid));
    return changeEach(transaction, targets, ({ uid }) => uids.has(uid));
  },
});
