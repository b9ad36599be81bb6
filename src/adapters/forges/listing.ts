import { ForgeFailure } from "../../model/forge.js";

const MAX_PAGES = 500;
const MAX_READS = 5;

export interface ForgePage<T> {
  items: T[];
  /** The forge names a next page. */
  hasNext: boolean;
}

/**
 * A list that is read page by page, oldest first. When an item leaves it in the middle of a read, another moves to a
 * page that was already read. So a read counts only when it agrees with the one before.
 */
export class ForgeListing<T> {
  #previous: string[] = [];

  constructor(
    private readonly pageSize: number,
    private readonly idOf: (item: T) => number,
    private readonly readPage: (page: number) => Promise<ForgePage<T>>,
  ) {}

  /** By id. */
  async all(): Promise<T[]> {
    let before = this.#previous;
    for (let read = 0; read < MAX_READS; read++) {
      const pages = await this.#pages();
      const ids = pages.map((items) => items.map(this.idOf).join());
      if (pages.length === 1 || ids.every((page, index) => page === before[index])) {
        this.#previous = ids;
        const byId = new Map(pages.flat().map((item) => [this.idOf(item), item]));
        return [...byId].sort(([a], [b]) => a - b).map(([, item]) => item);
      }
      before = ids;
    }
    throw new ForgeFailure(`the forge's list changed during each of ${MAX_READS} reads`);
  }

  async #pages(): Promise<T[][]> {
    const pages: T[][] = [];
    while (pages.length < MAX_PAGES) {
      const { items, hasNext } = await this.readPage(pages.length + 1);
      const fullSize = pages[0]?.length ?? this.pageSize;
      pages.push(items);
      // A full page keeps its ETag when another comes to follow it, so what it says of a next page may be stale.
      if (items.length === 0 || (!hasNext && items.length < fullSize)) return pages;
    }
    throw new ForgeFailure(`the forge's list has over ${MAX_PAGES} pages`);
  }
}

export function namesNextPage(link: string | undefined): boolean {
  return /\brel="?next\b/.test(link ?? "");
}
