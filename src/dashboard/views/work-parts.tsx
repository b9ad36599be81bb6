import type { ComponentChildren } from "preact";
import type { Block } from "../../model/block.js";
import type { Conflict } from "../../model/conflict.js";
import { ConflictLink, Some } from "../parts.js";
import { href } from "../route.js";

export function ShortList<Item>({
  items,
  most,
  keyOf = String,
  children,
}: {
  items: Item[];
  most: number;
  keyOf?(item: Item): string;
  children(item: Item): ComponentChildren;
}) {
  if (items.length === 0) return null;
  return (
    <Some items={items} most={most}>
      {(shown) => (
        <ul class="short-list">
          {shown.map((item) => (
            <li key={keyOf(item)}>{children(item)}</li>
          ))}
        </ul>
      )}
    </Some>
  );
}

export function TaskLink({ repo, id }: { repo?: string; id: string }) {
  return <a href={href("tasks", { ...(repo && { repo }), id })}>{id}</a>;
}

/** Every conflict that holds one task. */
export function BlockReasons({ blocks, conflicts }: { blocks: Block[]; conflicts?: Map<string, Conflict> }) {
  return (
    <ShortList items={blocks} most={5} keyOf={(block) => block.blocking_conflict_id}>
      {({ blocking_conflict_id: id, via, reason }) => (
        <>
          <ConflictLink id={id}>{via ? `It waits for ${via}` : "Its claim covers a file in conflict"}</ConflictLink>
          <div class="quiet">{conflicts?.get(id)?.description ?? reason}</div>
        </>
      )}
    </ShortList>
  );
}
