import { useEffect, useState } from "preact/hooks";

/** A value that several parts of the page follow. */
export class Shared<Value> {
  readonly #listeners = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.#listeners]) listener(value);
  }

  /** Returns a way to stop. */
  follow(listener: (value: Value) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useShared<Value>(shared: Shared<Value>): Value {
  const [value, setValue] = useState(shared.value);
  useEffect(() => {
    setValue(shared.value);
    return shared.follow(setValue);
  }, [shared]);
  return value;
}
