import { expand, forOneTurn, squeeze } from "../packing.js";
import type { UseStatus } from "../rules/status.js";

/** A use that a change added, and that holds in that change alone. */
export interface UseSite {
  path: string;
  key: string;
  status: UseStatus;
  /** The names on which that depends. */
  names: string[];
}

/** The sites of one file. They are many, and needed only where another change meets them, so they stay packed. */
export class Sites {
  readonly all = forOneTurn((): UseSite[] => JSON.parse(expand(Buffer.from(this.packed, "base64"))));

  /** Takes what `toJSON` gives. `packed` is empty where there is no site, and `names` has those of every site. */
  constructor(
    private readonly packed: string,
    readonly names: string[],
  ) {}

  static of(sites: UseSite[]): Sites {
    const texts = new Set(sites.map((site) => JSON.stringify(site)));
    const names = [...new Set(sites.flatMap((site) => site.names))];
    return new Sites(sites.length > 0 ? squeeze(`[${[...texts]}]`) : "", names);
  }

  get isEmpty(): boolean {
    return this.packed === "";
  }

  /** Roughly, in bytes. */
  get size(): number {
    return this.packed.length + this.names.length * 50;
  }

  toJSON(): ConstructorParameters<typeof Sites> {
    return [this.packed, this.names];
  }
}
