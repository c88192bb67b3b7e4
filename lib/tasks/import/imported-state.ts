import { Registers } from '../../model/registers.ts';

/** What the source last said about a task: its state with no person's edits. */
export function importedState(registers: Registers): Registers {
  const imported = new Registers();
  for (const { event } of registers.writes) {
    // A person's edit can stand between two imports, so each counts as having seen those before it.
    if (event.origin === 'import') imported.apply({ event, over: [...imported.writes] });
  }
  return imported;
}
