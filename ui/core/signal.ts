/** Something that happens, and those who listen for it. */
export class Signal<Detail = void> {
  readonly #listeners = new Set<(detail: Detail) => void>();

  /** Returns the step that stops listening. */
  listen(listener: (detail: Detail) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  send(detail: Detail): void {
    for (const listener of this.#listeners) listener(detail);
  }
}
