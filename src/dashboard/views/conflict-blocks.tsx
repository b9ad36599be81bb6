import type { Block } from "../../model/block.js";
import { ConflictLink, Quiet, Section } from "../parts.js";

/** Deeper tasks are not indented further, and name the task that they wait for. */
const DEEPEST = 3;

export interface BlockedTasksProps {
  blocks: Block[];
  /** Those of the repository's other conflicts. */
  otherBlocks: Block[];
  /** The tasks that this conflict has let go, at any time. */
  letGo: string[];
  titles: Map<string, string | undefined>;
}

function grouped(blocks: Block[], by: "via" | "wp_id"): Map<string, Block[]> {
  const groups = new Map<string, Block[]>();
  for (const block of blocks) groups.get(block[by])?.push(block) ?? groups.set(block[by], [block]);
  return groups;
}

/** Each blocked task below the one that it waits for, and what has become of those that were let go. */
export function BlockedTasks({ blocks, otherBlocks, letGo, titles }: BlockedTasksProps) {
  const held = new Set(blocks.map(({ wp_id }) => wp_id));
  const below = grouped(blocks, "via");
  const elsewhere = grouped(otherBlocks, "wp_id");
  const label = (id: string) => (
    <>
      <strong>{id}</strong> {titles.get(id)}
    </>
  );
  const holders = (id: string, lead: string) =>
    elsewhere.has(id) && (
      <div class="quiet">
        {lead}
        {elsewhere.get(id)?.map(({ blocking_conflict_id: other }) => (
          <span key={other}>
            {" "}
            <ConflictLink id={other} />
          </span>
        ))}
      </div>
    );

  function descendants(id: string): Block[] {
    const found = [...(below.get(id) ?? [])];
    for (const { wp_id } of found) found.push(...(below.get(wp_id) ?? []));
    return found;
  }
  const branch = (id: string, depth: number) =>
    below.has(id) && (
      <ul>
        {(depth < DEEPEST ? below.get(id) : descendants(id))?.map(({ wp_id, via }) => (
          <li key={wp_id}>
            {label(wp_id)}
            {via !== id && <span class="quiet"> (waits for {via})</span>}
            {holders(wp_id, "Also held by")}
            {depth < DEEPEST && branch(wp_id, depth + 1)}
          </li>
        ))}
      </ul>
    );

  const released = [...new Set(letGo)].filter((id) => !held.has(id));
  const list = (name: string, heading: string, ids: string[]) =>
    ids.length > 0 && (
      <div class={name}>
        <h3>{heading}</h3>
        <ul>
          {ids.map((id) => (
            <li key={id}>
              {label(id)}
              {holders(id, "Held by")}
            </li>
          ))}
        </ul>
      </div>
    );
  const roots = [...below.keys()].filter((id) => !held.has(id));
  const freed = released.filter((id) => !elsewhere.has(id));
  const stillHeld = released.filter((id) => elsewhere.has(id));
  return (
    <Section title="Blocked tasks">
      {blocks.length === 0 ? (
        <Quiet>It blocks no task.</Quiet>
      ) : (
        <ul class="tree">
          {roots.map((id) => (
            <li key={id}>
              <span class="quiet">{id ? <>Waiting for {label(id)}</> : "Claiming a file of the conflict"}</span>
              {branch(id, 1)}
            </li>
          ))}
        </ul>
      )}
      {list("still-held", "Still held by another conflict", stillHeld)}
      {list("freed", "Freed", freed)}
    </Section>
  );
}
