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

/** What a file that Nexus exported said about a task: its state at the export, and what importing the file has changed since. */
export function exportedState(registers: Registers, exportedAt: string | undefined): Registers {
  const seen = registers.writes
    .map(({ event }) => event)
    .filter(({ time, origin }) => time <= (exportedAt ?? '') || origin === 'import');
  return Registers.of(seen);
}
