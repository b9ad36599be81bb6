/** For each file that some task is predicted to change, the chance that this task does. A claim makes it 1. */
export type Chances = ReadonlyMap<string, number>;

export interface Risk {
  /** How many files the task is expected to share with the wave. */
  total: number;
  /** The likeliest of them. */
  worst: { path: string; taskId: string; chance: number };
}

interface Holding {
  sum: number;
  /** The task of the wave that is likeliest to change the file. */
  taskId: string;
  chance: number;
}

/** What each wave is likely to change. */
export class Risks {
  readonly #byPath = new Map<string, Map<number, Holding>>();

  add(wave: number, taskId: string, chances: Chances): void {
    for (const [path, chance] of chances) {
      const waves = this.#byPath.get(path) ?? new Map<number, Holding>();
      const held = waves.get(wave) ?? { sum: 0, taskId, chance };
      waves.set(wave, { ...(chance > held.chance ? { taskId, chance } : held), sum: held.sum + chance });
      this.#byPath.set(path, waves);
    }
  }

  isCertain(wave: number, path: string): boolean {
    return this.#byPath.get(path)?.get(wave)?.chance === 1;
  }

  /** Undefined when the two have no file in common. */
  of(wave: number, chances: Chances): Risk | undefined {
    let total = 0;
    let worst: Risk["worst"] | undefined;
    for (const [path, own] of chances) {
      const held = this.#byPath.get(path)?.get(wave);
      if (!held) continue;
      total += own * held.sum;
      const chance = own * held.chance;
      if (!worst || chance > worst.chance) worst = { path, taskId: held.taskId, chance };
    }
    return worst && { total, worst };
  }
}
