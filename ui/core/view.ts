import { LitElement, type ReactiveController } from 'lit';
import type { Delta } from '../../lib/model/delta.ts';
import { messageOf, NexusError } from '../../lib/model/errors.ts';
import { changed } from './live.ts';
import type { Signal } from './signal.ts';

/** A component in the light DOM, where one style sheet serves all, and a selection or a label can span components. */
export class View extends LitElement {
  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  /** Listens while it is on the page. By default it renders again. */
  protected watch<Detail>(
    signal: Signal<Detail>,
    listener: (detail: Detail) => void = () => this.requestUpdate(),
  ): void {
    this.whileShown(() => signal.listen(listener));
  }

  /** Runs `start` when it comes on the page, and what that returns when it leaves. */
  protected whileShown(start: () => () => void): void {
    let stop: (() => void) | undefined;
    this.addController({ hostConnected: () => void (stop = start()), hostDisconnected: () => stop?.() });
  }
}

export function asProblem(error: unknown): NexusError {
  return error instanceof NexusError
    ? error
    : new NexusError('file_error', messageOf(error), 'Reload the page.');
}

/** A value from the server. It is read again when its input or the tasks change, and the old one stays meanwhile. */
export class Resource<Given, Value> implements ReactiveController {
  value: Value | undefined;
  error: NexusError | undefined;
  readonly #host: LitElement;
  readonly #input: () => Given;
  readonly #load: (input: Given) => Promise<Value>;
  readonly #isAffected: (delta: Delta) => boolean;
  #key: string | undefined;
  #state: 'idle' | 'loading' | 'stale' = 'idle';
  #stop: (() => void) | undefined;

  constructor(
    host: LitElement,
    input: () => Given,
    load: (input: Given) => Promise<Value>,
    isAffected: (delta: Delta) => boolean = () => true,
  ) {
    [this.#host, this.#input, this.#load, this.#isAffected] = [host, input, load, isAffected];
    host.addController(this);
  }

  hostConnected(): void {
    this.#stop = changed.listen((delta) => (this.error || this.#isAffected(delta)) && this.reload());
  }

  hostDisconnected(): void {
    this.#stop?.();
  }

  hostUpdate(): void {
    this.follow();
  }

  /** Reads again if the input has changed. */
  follow(): void {
    if (JSON.stringify(this.#input()) !== this.#key) this.reload();
  }

  /** One request at a time, so that answers cannot cross and a burst of changes costs two. */
  reload(): void {
    this.#key = JSON.stringify(this.#input());
    if (this.#state === 'idle') void this.#run();
    else this.#state = 'stale';
  }

  async #run(): Promise<void> {
    this.#state = 'loading';
    try {
      this.value = await this.#load(this.#input());
      this.error = undefined;
    } catch (error) {
      this.error = asProblem(error);
    }
    this.#host.requestUpdate();
    if (this.#isStale()) return this.#run();
    this.#state = 'idle';
  }

  #isStale(): boolean {
    return this.#state === 'stale';
  }
}
