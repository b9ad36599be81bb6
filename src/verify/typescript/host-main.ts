// The entry point of the process that `Host` starts.
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { constants, setPriority } from "node:os";
import { messageOf } from "../../model/errors.js";
import { checkTree } from "./check-tree.js";
import { Compiler } from "./compiler.js";
import type { FromHost, ToHost } from "./messages.js";
import { Texts } from "./texts.js";

const send = (message: FromHost) => process.send?.(message);

try {
  // Not the lowest: a gate waits for this, and must not starve on a busy machine.
  setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
} catch {
  // The service's own priority is lower still.
}

// The compiler's client keeps its process to itself, and leaves requests pending when that dies.
subscribe("child_process", (message) => {
  const child = (message as { process: ChildProcess }).process;
  child.once("spawn", () => send({ kind: "compiler", pid: child.pid }));
  child.once("exit", () => send({ kind: "compiler" }));
  process.once("exit", () => child.kill("SIGKILL"));
});
process.once("disconnect", () => process.exit());

let deliver: ((blobs: Uint8Array[]) => void) | undefined;
const compiler = new Compiler();
const texts = new Texts(
  (oids) =>
    new Promise((resolve) => {
      deliver = resolve;
      send({ kind: "read", oids });
    }),
);

process.on("message", (message: ToHost) => {
  if (message.kind === "blobs") return deliver?.(message.blobs);
  checkTree(message.entries, texts, compiler).then(
    (result) => send({ kind: "result", result }),
    (error) => send({ kind: "failed", message: messageOf(error) }),
  );
});
