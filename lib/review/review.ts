import type { Lines } from '../model/diff/lines.ts';
import { NexusError } from '../model/errors.ts';
import type { Event } from '../model/event.ts';
import { Registers } from '../model/registers.ts';
import {
  decisionsOn,
  findingsOf,
  foldLineages,
  type Decisions,
  type Lineage,
  type StoredFinding,
} from '../model/review/findings.ts';
import { foldReviewLog } from '../model/review/log.ts';
import { MANIFEST_NAME, parseManifest } from '../model/review/manifest.ts';
import { standingOf, type Reviewed, type Revision, type Standing } from '../model/review/standing.ts';
import { foldThreads, type Part, type StoredThread } from '../model/review/threads.ts';
import { houseActor, type Context } from '../store/context.ts';
import { localSubject, revisionPath } from '../store/layout.ts';
import { read, withFiles } from '../store/snapshot.ts';
import type { Stores } from '../store/stores.ts';
import type { View } from '../store/view.ts';
import { Code } from './code.ts';

export type DecidedFinding = StoredFinding & { decisions: Decisions };

/** One task's review as one person sees it: the task's own events, and those that stay in this clone. */
export class Review {
  readonly view: View;
  readonly row: number;
  readonly uid: string;
  readonly id: string;
  readonly viewer: string;
  readonly parts: [own: Part, local: Part];
  readonly logs: Required<Reviewed>;
  readonly standing: Standing | undefined;
  readonly #stores: Stores;
  readonly #codes = new Map<string, Promise<Code>>();
  readonly #lines = new Map<string, Lines>();
  #threads: StoredThread[] | undefined;
  #lineages: Lineage[] | undefined;
  #findings: DecidedFinding[] | undefined;

  constructor(view: View, stores: Stores, row: number, viewer: string, [own, local]: (readonly Event[])[]) {
    this.view = view;
    this.#stores = stores;
    this.row = row;
    this.uid = view.index.uidOf(row);
    this.id = view.id(row);
    this.viewer = viewer;
    this.parts = [
      { registers: Registers.of(own!), local: false },
      { registers: Registers.of(local!), local: true },
    ];
    this.logs = {
      review: foldReviewLog(this.parts[0].registers),
      localReview: foldReviewLog(this.parts[1].registers),
    };
    this.standing = standingOf(this.logs);
  }

  get revisions(): Revision[] {
    return this.standing?.revisions ?? [];
  }

  get threads(): StoredThread[] {
    return (this.#threads ??= foldThreads(this.parts, this.viewer));
  }

  get lineages(): Lineage[] {
    return (this.#lineages ??= foldLineages(this.parts));
  }

  /** Those of every lineage, as they are now. */
  get findings(): DecidedFinding[] {
    return (this.#findings ??= this.lineages.flatMap((lineage) => this.findingsAfter(lineage)));
  }

  findingsAfter(lineage: Lineage, reportCount?: number): DecidedFinding[] {
    return findingsOf(lineage, reportCount).map((finding) =>
      Object.assign(finding, { decisions: decisionsOn(this.parts, finding.key) }),
    );
  }

  /** The revision with a number or, without one, the newest. */
  revision(number?: number): Revision {
    const { revisions, id } = this;
    const found = number === undefined ? this.standing?.current : revisions[number - 1];
    if (found) return found;
    throw revisions.length === 0
      ? new NexusError(
          'no_revision',
          `${id} has no revision to review`,
          `On its branch, run \`nexus review start ${id}\`.`,
        )
      : new NexusError(
          'no_revision',
          `${id} has no revision ${number}: its newest is ${revisions.length}`,
          `Run \`nexus review status ${id}\` to see them.`,
        );
  }

  /** Undefined for one that was undone. Its code can still be read. */
  revisionWithId(id: string): Revision | undefined {
    return this.revisions.find((revision) => revision.id === id);
  }

  code(revision: string): Promise<Code> {
    if (!this.#codes.has(revision)) this.#codes.set(revision, this.#readCode(revision));
    return this.#codes.get(revision)!;
  }

  /** Contents are read by their path in the store, never by an object id that a manifest names, which could be any object's. */
  async #readCode(revision: string): Promise<Code> {
    const isLocal = this.parts[1].registers.heads(`revision/${revision}`).length > 0;
    const files = this.#stores.files(isLocal ? 'private' : this.view.index.sideOf(this.row));
    const subject = isLocal ? localSubject(this.uid) : this.uid;
    const fetch = (names: string[]): Promise<(Buffer | undefined)[]> =>
      files.read(names.map((name) => revisionPath(subject, revision, name)));
    const [manifest] = /^[\da-f]{16}$/.test(revision) ? await fetch([MANIFEST_NAME]) : [];
    return new Code(parseManifest(manifest?.toString() ?? ''), fetch, this.#lines);
  }
}

export function readReview<T>(
  context: Context,
  id: string,
  use: (review: Review) => T | Promise<T>,
): Promise<T> {
  return read(context, (view) =>
    withFiles(view, async (stores) => {
      const row = view.resolve(id);
      const events = await stores.eventsWithLocal(view.index.sideOf(row), view.index.uidOf(row));
      return use(new Review(view, stores, row, houseActor(context, view.repository).name, events));
    }),
  );
}
