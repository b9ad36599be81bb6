import { pace } from "../base/pace.js";
import type { RepoContext } from "./inquiry.js";

/** How many items a stretch has. */
export interface StretchSize {
  calm: number;
  /** While checks keep coming. One that arrives shares the cores with the rest of the stretch. */
  busy: number;
}

/** Does much work a stretch at a time. Other requests get a turn between two, and checks go first. */
export async function inStretches<Item>(
  { giveWay }: Pick<RepoContext, "giveWay">,
  items: Item[],
  size: StretchSize,
  work: (stretch: Item[]) => Promise<unknown>,
): Promise<void> {
  for (let from = 0; from < items.length; ) {
    await pace();
    const stretch = items.slice(from, from + ((await giveWay?.()) ? size.busy : size.calm));
    from += stretch.length;
    await work(stretch);
  }
}
