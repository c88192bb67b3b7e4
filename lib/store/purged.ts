import { parseObject } from '../model/json.ts';
import { folderOf, subjectOf } from './layout.ts';
import { joinLines, linesOf } from './lines.ts';

function textsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

/** What `purged.jsonl` says must never come back: the one exception to merging by union. */
export class Purged {
  readonly #wholeTasks = new Set<string>();
  readonly #events = new Set<string>();
  readonly #paths = new Set<string>();

  constructor(content: Buffer | undefined) {
    for (const record of linesOf(content).map(parseObject)) {
      if (typeof record?.task !== 'string') continue;
      if (record.all === true) this.#wholeTasks.add(record.task);
      for (const id of textsIn(record.events)) this.#events.add(id);
      for (const file of textsIn(record.files)) this.#paths.add(`${folderOf(record.task)}/${file}`);
    }
  }

  get removesEvents(): boolean {
    return this.#events.size > 0;
  }

  removes(path: string): boolean {
    return (
      this.#paths.has(path) || (this.#wholeTasks.size > 0 && this.#wholeTasks.has(subjectOf(path) ?? ''))
    );
  }

  /** An `events.jsonl` without its purged events. */
  surviving(content: Buffer): Buffer {
    if (!this.removesEvents) return content;
    const isPurged = (id: unknown): boolean => typeof id === 'string' && this.#events.has(id);
    return joinLines(linesOf(content).filter((line) => !isPurged(parseObject(line)?.id)));
  }
}
