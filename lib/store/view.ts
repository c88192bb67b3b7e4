import { currentBranch, branchNames } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { startOf } from '../model/dates.ts';
import { blockedTest, type Graph } from '../model/graph.ts';
import { foldCase, withSuffix } from '../model/ids.ts';
import type { Facts, Test } from '../model/match.ts';
import type { DateKey } from '../model/query.ts';
import { facet } from '../model/search-text.ts';
import type { TaskSummary } from '../model/task.ts';
import { PRIORITIES, STATUSES, type Priority, type Status } from '../model/vocabulary.ts';
import { actorOf, type Context } from './context.ts';
import { DELETED, FIRST_CLOSED, type Column, type Table } from './index/table.ts';
import type { Card, TaskIndex } from './index/task-index.ts';
import { resolveId } from './resolve-id.ts';

/**
 * The tasks as one viewer sees them at one moment: the index, plus all that is computed when read.
 * A task is its row. A view is good until the index next changes.
 */
export class View implements Graph<number>, Facts<number> {
  readonly context: Context;
  readonly repository: Repository;
  readonly index: TaskIndex;
  readonly now: number;
  readonly isBlocked: Test<number> = blockedTest(this);
  readonly #table: Table;
  readonly #state: Column;
  readonly #isLive: Test<number> = (row) => this.#state[row]! < DELETED;
  readonly #isOpen: Test<number> = (row) => this.#state[row]! < FIRST_CLOSED;
  #priority: Column | undefined;
  #parent: Column | undefined;
  #defer: Column | undefined;

  constructor(context: Context, repository: Repository, index: TaskIndex) {
    this.context = context;
    this.repository = repository;
    this.index = index;
    this.now = context.now();
    this.#table = index.table;
    this.#state = index.table.column('state');
  }

  get projectName(): string | null {
    const { name } = this.index.project;
    return name && foldCase(name);
  }

  viewer(): string[] {
    const { name, email } = actorOf(this.context, this.repository);
    return email === '' ? [name] : [name, email];
  }

  status(row: number): Status {
    return STATUSES[this.#state[row]!] ?? 'canceled';
  }

  priority(row: number): Priority {
    return PRIORITIES[(this.#priority ??= this.#table.column('priority'))[row]!]!;
  }

  date(key: DateKey, row: number): number {
    return this.#table.column(key)[row]!;
  }

  scope(row: number): string | null {
    const { scopes } = this.index;
    return scopes.length === 0 ? null : (scopes[this.#table.column('scope')[row]! - 1] ?? null);
  }

  parent(row: number): number | undefined {
    const parent = (this.#parent ??= this.#table.column('parent'))[row]! - 1;
    return parent >= 0 && this.#isLive(parent) ? parent : undefined;
  }

  deps(row: number): readonly number[] {
    const deps = this.#table.deps(row);
    return deps.length === 0 ? deps : deps.filter(this.#isLive);
  }

  children(row: number): number[] {
    return this.index.children(row);
  }

  dependants(row: number): number[] {
    return this.index.referrers(row).filter((referrer) => this.#table.deps(referrer).includes(row));
  }

  isReady(row: number, blocked?: boolean): boolean {
    if (this.status(row) !== 'todo' || (blocked ?? this.isBlocked(row))) return false;
    const defer = (this.#defer ??= this.#table.column('defer'))[row]!;
    return (defer === 0 || startOf(defer) <= this.now) && !this.children(row).some(this.#isOpen);
  }

  wordsContain(text: string): Test<number> {
    return this.index.search('words', text);
  }

  facetsContain(text: string): Test<number> {
    return this.index.search('facets', text);
  }

  resolve(id: string): number {
    return resolveId(this, id, 'live');
  }

  /** Makes a test of whether a task shows on a branch, by default this worktree's. A scope counts while its branch exists. */
  scopeTest(branch?: string): Test<number> {
    if (this.index.scopes.length === 0) return () => true;
    const own = branch ?? currentBranch(this.repository);
    let existing: Set<string> | undefined;
    return (row) => {
      const scope = this.scope(row);
      return scope === null || scope === own || !(existing ??= branchNames(this.repository)).has(scope);
    };
  }

  /** Makes a test of whether a task is being worked on in a branch, or is scoped to it. */
  branchTest(branch: string): Test<number> {
    const wasStartedThere = this.facetsContain(facet('branch', branch));
    return (row) => this.scope(row) === branch || (this.status(row) !== 'todo' && wasStartedThere(row));
  }

  /** The first `limit` rows that pass a test, in the default order. */
  select(among: 'open' | 'all', test: Test<number> = () => true, limit = Infinity): number[] {
    const rows: number[] = [];
    const [state, end] = [this.#state, among === 'open' ? FIRST_CLOSED : DELETED];
    this.#table.scan((row) => state[row]! < end && (!test(row) || rows.push(row) < limit));
    return rows;
  }

  ordered(rows: readonly number[]): number[] {
    return rows.length < 2 ? [...rows] : rows.toSorted(this.#table.comparison());
  }

  ids(rows: readonly number[]): string[] {
    return this.index.cards(rows).map((card) => this.#idOf(card));
  }

  id(row: number): string {
    return this.ids([row])[0]!;
  }

  /** A task's id, or the uid itself if there is no such task. */
  idOfUid(uid: string): string {
    const row = this.index.rowOf(uid);
    return row === undefined ? uid : this.id(row);
  }

  summaries(rows: readonly number[]): TaskSummary[] {
    const parents = rows.map((row) => this.parent(row));
    const deps = rows.map((row) => this.deps(row));
    const named = [...new Set([...deps.flat(), ...parents].filter((row) => row !== undefined))];
    const idByRow = new Map<number | undefined, string>();
    this.ids(named).forEach((id, at) => idByRow.set(named[at], id));
    const idOfRow = (row: number): string => idByRow.get(row)!;

    return this.index.cards(rows).map((card, at) => {
      const row = rows[at]!;
      const blocked = this.isBlocked(row);
      return {
        id: this.#idOf(card),
        uid: card[0],
        title: card[2],
        status: this.#isLive(row) ? this.status(row) : this.index.task(row).status,
        priority: this.priority(row),
        tags: card[3],
        deps: deps[at]!.map(idOfRow),
        parent: idByRow.get(parents[at]) ?? null,
        assignee: card[4],
        due: card[5],
        defer: card[6],
        scope: this.scope(row),
        branch: card[7],
        private: false,
        blocked,
        ready: this.isReady(row, blocked),
        conflicted: card[8],
        created: card[9],
        updated: card[10],
      };
    });
  }

  summary(row: number): TaskSummary {
    return this.summaries([row])[0]!;
  }

  #idOf(card: Card): string {
    const { twins } = this.index;
    return twins.size > 0 && twins.has(foldCase(card[1])) ? withSuffix(card[1], card[0]) : card[1];
  }
}
