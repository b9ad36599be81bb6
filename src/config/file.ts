import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parse, YAMLError } from "yaml";
import { decodeText } from "../base/text.js";
import { DeconflictError, messageOf } from "../model/errors.js";
import type { Source } from "./sources.js";
import { FILE_ROWS, spellingsOf } from "./table.js";
import { isMap } from "./values.js";

/** The parser quotes the text at fault after a colon, and that text may be a secret. */
function reasonOf(cause: unknown): string {
  const [reason = ""] = messageOf(cause).split(/:?\n/);
  const fromParser = cause instanceof YAMLError || cause instanceof ReferenceError;
  return fromParser ? reason.replace(/: .*?(?= at line \d+, column \d+$|$)/, "") : reason;
}

function readYaml(file: string): unknown {
  try {
    // Scalars stay text, as in a flag: the branch `1.10` must not become the number 1.1.
    const options = { schema: "failsafe", customTags: ["null" as const], merge: true, logLevel: "error" as const };
    return parse(decodeText(readFileSync(file)), options);
  } catch (cause) {
    throw new DeconflictError("startup", `cannot read the config file ${file}: ${reasonOf(cause)}`);
  }
}

/** The settings in a YAML file. A key with no value counts as unset. */
export function fileSource(file: string, home: string): Source {
  const refuse = (problem: string, hint: string) => new DeconflictError("startup", `${file}: ${problem}`, { hint });
  const document = readYaml(file) ?? {};
  if (!isMap(document)) throw refuse("expected a map of settings", "write lines such as 'port: 7420'");

  const source: Source = new Map();
  for (const [name, value] of Object.entries(document)) {
    const [key] = FILE_ROWS.find((row) => spellingsOf(...row).includes(name.replaceAll("-", "_"))) ?? [];
    if (!key) throw refuse(`unknown key '${name}'`, `the keys are ${FILE_ROWS.map(([known]) => known).join(", ")}`);
    if (source.has(key)) throw refuse(`'${name}' sets ${key} a second time`, "keep one of the two");
    if (value !== null) source.set(key, { value, label: `${file}: ${name}`, place: { dir: dirname(file), home } });
  }
  return source;
}
