import { pace } from "../base/pace.js";
import type { RepoContext } from "./inquiry.js";

/** While checks keep coming, a stretch is this many times shorter. */
const SHORTER = 8;

/** Does much work a stretch at a time. Other requests get a turn between two, and checks go first. */
export async function inStretches<Item>(
  { giveWay }: Pick<RepoContext, "giveWay">,
  items: Item[],
  size: number,
  work: (stretch: Item[]) => Promise<unknown>,
): Promise<void> {
  for (let from = 0; from < items.length; ) {
    await pace();
    const stretch = items.slice(from, from + ((await giveWay?.()) ? Math.ceil(size / SHORTER) : size));
    from += stretch.length;
    await work(stretch);
  }
}
