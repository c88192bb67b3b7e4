import type { CommitFiles, FileChange } from '../git/commit-files.ts';
import type { Identity } from '../git/identity.ts';
import { unique } from '../model/collections.ts';
import { EVENT_VERSION, type Event, type Values } from '../model/event.ts';
import { UID_LENGTH } from '../model/ids.ts';
import { sameValue } from '../model/json.ts';
import { foldProject } from '../model/project.ts';
import { Registers } from '../model/registers.ts';
import { renderTask } from '../model/task-file.ts';
import { foldTask, type Task } from '../model/task.ts';
import type { Context } from './context.ts';
import type { TaskIndex } from './index/task-index.ts';
import { eventsPath, PROJECT, renderingPath } from './layout.ts';
import { unionOfLines } from './lines.ts';
import { seal, type Content } from './seal.ts';
import { eventsIn } from './stored-events.ts';
import { View } from './view.ts';

const TRANSACTION_ID_LENGTH = 12;

/** A subject that the transaction has loaded, and what it adds to it. */
interface Draft {
  stored: Buffer | undefined;
  added: string[];
  events: Event[];
  task?: Task | undefined;
  row?: number;
}

/** How an event differs from one that the actor writes by hand, now. */
export interface Provenance extends Partial<Pick<Event, 'time' | 'actor' | 'origin' | 'undoes'>> {
  /** Other clones may derive the same event, so it gets a key. */
  derived?: boolean;
  /** What its author saw, if that was an earlier state. Later writes then merge with it as concurrent ones. */
  over?: string[];
}

/** Changes to one snapshot, which land together or not at all. Each is visible to the next through `view`. */
export class Transaction {
  readonly id: string;
  readonly context: Context;
  readonly actor: Identity;
  readonly index: TaskIndex;
  readonly files: CommitFiles;
  readonly startedAt: number;
  /** The transaction that this one undoes. */
  undoes: string | undefined;
  readonly #drafts = new Map<string, Draft>();
  readonly #changed = new Set<string>();
  readonly #otherFiles: FileChange[] = [];
  /** Only the subject in hand stays folded, which spares much of the memory of a large import. */
  #folded: { subject: string; registers: Registers } | undefined;
  #creations = 0;
  #view: View | undefined;

  constructor(context: Context, actor: Identity, index: TaskIndex, files: CommitFiles) {
    this.id = context.randomHex(TRANSACTION_ID_LENGTH);
    this.context = context;
    this.actor = actor;
    this.index = index;
    this.files = files;
    this.startedAt = context.now();
  }

  get view(): View {
    return (this.#view ??= new View(this.context, this.files.objects.repository, this.index));
  }

  get changedSubjects(): string[] {
    return [...this.#changed];
  }

  get changeCount(): number {
    return this.#changed.size * 2 + this.#otherFiles.length;
  }

  /** Reads subjects from git, never from the index, so that a damaged index cannot damage them. Other methods need it first. */
  async load(subjects: readonly string[]): Promise<void> {
    const wanted = unique(subjects).filter((subject) => !this.#drafts.has(subject));
    if (wanted.length === 0) return;
    for (const [at, stored] of (await this.files.read(wanted.map(eventsPath))).entries())
      this.#start(wanted[at]!, stored);
  }

  registers(subject: string): Registers {
    if (this.#folded?.subject !== subject)
      this.#folded = { subject, registers: Registers.of(this.#drafts.get(subject)!.events) };
    return this.#folded.registers;
  }

  /** Makes a task from the values that `valuesFor` gives for its new uid. */
  create(valuesFor: (uid: string) => Values): string {
    let uid: string;
    do uid = this.context.randomHex(UID_LENGTH);
    while (this.index.rowOf(uid) !== undefined);
    this.#start(uid, undefined);
    // A millisecond apart, so that tasks made together list in the order in which they were given.
    const time = new Date(this.startedAt + this.#creations++).toISOString();
    this.set(uid, { ...valuesFor(uid), created: time }, { time });
    return uid;
  }

  /** Writes the values that differ, as one event. Returns whether any did. */
  set(subject: string, values: Values, provenance: Provenance = {}): boolean {
    const registers = this.registers(subject);
    const settles = (name: string): boolean => name === 'body' && registers.body.conflicted;
    const given = Object.keys(values);
    const names = given.filter((name) => !sameValue(registers.get(name), values[name]) || settles(name));
    if (names.length === 0) return false;
    const set =
      names.length === given.length ? values : Object.fromEntries(names.map((name) => [name, values[name]!]));
    this.#write(subject, names, { set }, provenance);
    return true;
  }

  append(uid: string, text: string): void {
    this.#write(uid, ['body'], { text }, {});
  }

  /** The time that the next event of a subject will have. Those of one transaction are a millisecond apart. */
  nextTime(subject: string): string {
    const last = this.#drafts.get(subject)!.events.at(-1);
    return new Date(
      last?.tx === this.id ? Math.max(this.startedAt, Date.parse(last.time) + 1) : this.startedAt,
    ).toISOString();
  }

  /** Takes in the lines of another store's `events.jsonl`. Returns whether any was new. */
  absorb(subject: string, content: Buffer): boolean {
    const draft = this.#drafts.get(subject)!;
    const union = unionOfLines(draft.stored, content);
    if (union.length === unionOfLines(draft.stored).length) return false;
    draft.stored = union;
    draft.events = eventsIn(Buffer.from(this.#contentOf(draft)));
    this.#refold(subject, draft);
    return true;
  }

  putFile(change: FileChange): void {
    this.#otherFiles.push(change);
  }

  /** The files to write. It lets go of each subject as it passes, so it ends the transaction. */
  *changes(): Generator<FileChange> {
    yield* this.#otherFiles;
    // In path order, which fast-import handles fastest.
    for (const [at, subject] of this.changedSubjects.toSorted().entries()) {
      const draft = this.#drafts.get(subject)!;
      yield { path: eventsPath(subject), to: this.#contentOf(draft) };
      if (draft.task) yield { path: renderingPath(subject), to: renderTask(draft.task) };
      // Done here, it overlaps with git's work on the files so far.
      if (draft.row !== undefined) this.index.record([draft.row]);
      this.#drafts.delete(subject);
      this.context.progress?.('Writing tasks', at + 1, this.#changed.size);
    }
  }

  #start(subject: string, stored: Buffer | undefined): void {
    const events = eventsIn(stored);
    this.#drafts.set(subject, { stored, added: [], events });
  }

  #contentOf({ stored, added }: Draft): string | Buffer {
    const lines = added.map((line) => `${line}\n`).join('');
    return stored === undefined && added.length === 1 ? lines : unionOfLines(stored, Buffer.from(lines));
  }

  #write(subject: string, names: string[], content: Content, provenance: Provenance): void {
    const draft = this.#drafts.get(subject)!;
    const over = provenance.over ?? this.registers(subject).headNames(names);
    const { event, line } = seal(
      {
        time: provenance.time ?? this.nextTime(subject),
        v: EVENT_VERSION,
        type: content.set ? 'set' : 'append',
        actor: provenance.actor ?? this.actor.name,
        email: provenance.actor === undefined ? this.actor.email || undefined : undefined,
        tx: this.id,
        origin: provenance.origin,
        undoes: provenance.undoes,
        over: over.length > 0 ? over : undefined,
      },
      content,
      provenance.derived ? subject : undefined,
    );
    draft.added.push(line);
    draft.events.push(event);
    this.#refold(subject, draft);
  }

  #refold(subject: string, draft: Draft): void {
    this.#folded = undefined;
    if (subject === PROJECT) this.index.project = foldProject(this.registers(subject));
    else draft.row = this.index.put(subject, (draft.task = foldTask(subject, this.registers(subject))));
    this.#changed.add(subject);
    this.#view = undefined;
  }
}
