import type { FileEdit } from "../model/edit.js";
import { DeconflictError } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import type { Engine } from "./engine.js";
import { entryAt, graft } from "./graft.js";

function refusal(path: string, fault: string): DeconflictError {
  return new DeconflictError("invalid_request", `edits: ${path} ${fault}`, { field: "edits" });
}

/** Text as its bytes, so that what an edit leaves alone stays as it is in any encoding. */
const bytesOf = (text: string) => Buffer.from(text).toString("latin1");

/** A tree with edits made one after another, in the shadow. Their paths are from the root. */
export async function editedTree(engine: Engine, root: string, edits: FileEdit[]): Promise<string> {
  let tree = root;
  for (const edit of edits) {
    const { path } = edit;
    if (path.split("/").some((part) => /^(\.{0,2}|\.git)$|\0/i.test(part)))
      throw refusal(path, "is not a path inside the repository");
    const entry = await entryAt(engine.objects, tree, path);
    if (entry === "inTheWay" || (entry && !entry.mode.startsWith("100"))) throw refusal(path, "is not a plain file");
    const [blob] = entry ? await engine.objects.blobs([entry.oid], LIMITS.quotedFileBytes) : [];
    if (entry && !blob) throw refusal(path, `is over the limit of ${LIMITS.quotedFileBytes} bytes`);
    const content = applied(edit, blob?.toString("latin1"));
    const after = content === undefined ? "" : engine.shadow.write("blob", Buffer.from(content, "latin1"));
    tree = await graft(engine, tree, [{ path, mode: entry?.mode ?? "100644", after }]);
  }
  return tree;
}

/** Undefined stands for no file. An editor or git may change line endings, so an edit takes those of the stored file. */
function applied(edit: FileEdit, before: string | undefined): string | undefined {
  const ending = before?.match(/\r?\n/)?.[0];
  const fitted = (text: string) => (ending ? bytesOf(text).replace(/\r?\n/g, ending) : bytesOf(text));
  if ("text" in edit) {
    if (edit.text === null) return undefined;
    const isMixed = before?.includes("\r\n") && /(?<!\r)\n/.test(before);
    return isMixed ? bytesOf(edit.text) : fitted(edit.text);
  }
  if (edit.old_text === "" && !before) return bytesOf(edit.new_text);
  const spell = [fitted, bytesOf].find((each) => edit.old_text !== "" && before?.includes(each(edit.old_text)));
  if (!before || !spell) throw refusal(edit.path, before === undefined ? "does not exist" : "does not hold old_text");
  const [old, now] = [spell(edit.old_text), spell(edit.new_text)];
  const times = edit.replace_all ? before.split(old).length - 1 : 1;
  if (before.length + times * (now.length - old.length) > LIMITS.quotedFileBytes)
    throw refusal(edit.path, `would pass the limit of ${LIMITS.quotedFileBytes} bytes`);
  return edit.replace_all ? before.replaceAll(old, () => now) : before.replace(old, () => now);
}
