import { createHash } from "node:crypto";
import { memoized } from "../../base/collections.js";
import { constantsOf, isVendored } from "../languages/registry.js";
import type { ConfigNode } from "../settings.js";
import {
  isConfig,
  itemName,
  keyText,
  parseConfig,
  parseEnv,
  parseIni,
  parseProperties,
  parseTomlWithRepeats,
} from "../settings.js";
import { parseConstants } from "./constants.js";

/** One place where a file gives a key a value. */
export interface Assignment {
  key: string[];
  /** The key as people write it. */
  name: string;
  /** Two assignments of one file with the same slot compete. The items of a list do not. */
  slot: string;
  kind: ConfigNode["kind"];
  /** The same in every format. For a map or a list, a digest. */
  value: string;
  line: number;
  /** It is written as an item of a list, which no parser minds twice. */
  isItem?: boolean;
}

const LOCK_FILE = /[.-]lock(\.\w+)?$|(^|\/)npm-shrinkwrap\.json$/;
/** Keys that are repeated on purpose: comments, YAML merges, and the lists of INI. */
const REPEATABLE = /^(\/\/.*|#.*|[_$]*comments?|<<|(zend_)?extension|.*\[\])$/;

const LINE_FORMATS: [RegExp, (text: string) => ConfigNode[]][] = [
  [/(^|\/)\.env([.-][\w.-]+)?$|\.env(\.(example|sample|template|dist))?$/i, parseEnv],
  [/\.properties$/i, parseProperties],
  [/\.(ini|cfg)$|(^|\/)\.(editorconfig|flake8|pylintrc|coveragerc|npmrc)$/i, parseIni],
];

export const holdsSettings = memoized((path) => {
  if (LOCK_FILE.test(path) || isVendored(path)) return false;
  return !!constantsOf(path) || isConfig(path) || LINE_FORMATS.some(([pattern]) => pattern.test(path));
});

function documentsOf(path: string, text: string): ConfigNode[] | undefined {
  const constants = constantsOf(path);
  if (constants) return parseConstants(constants, text);
  if (!isConfig(path)) return LINE_FORMATS.find(([pattern]) => pattern.test(path))?.[1](text);
  try {
    return parseConfig(path, text) ?? (/(\.toml|Pipfile)$/.test(path) ? parseTomlWithRepeats(text) : undefined);
  } catch {
    return undefined;
  }
}

/** Formats without types write `20` and `true` as text. */
function plain(value: string): string {
  const text = value.replace(/^"(.*)"$/s, "$1");
  if (/^(true|false)$/i.test(text)) return text.toLowerCase();
  return text.replace(/^(-?\d+)\.0+$/, "$1");
}

function contentOf(node: ConfigNode): string {
  if (node.kind === "scalar") return plain(node.value);
  const parts =
    node.kind === "list"
      ? node.items.map(contentOf)
      : node.entries.map(([key, value]) => `${key}\0${contentOf(value)}`).sort();
  return createHash("sha256").update(parts.join("\n")).digest("base64").slice(0, 16);
}

/** An item of a container's environment: `{name: KEY, value: 1}` or `KEY=1`. */
function variableOf(item: ConfigNode): [string, ConfigNode][] {
  if (item.kind === "scalar") {
    const [, key, value = ""] = /^(\w+)=(.*)$/.exec(plain(item.value)) ?? [];
    return key ? [[key, { ...item, value }]] : [];
  }
  const fields = new Map(item.kind === "map" ? item.entries : []);
  const [name, value] = [fields.get("name"), fields.get("value")];
  return name?.kind === "scalar" && value ? [[plain(name.value), value]] : [];
}

/** Every assignment of a file in order, a repeated key each time. Undefined when it does not parse. */
export function readAssignments(path: string, text: string): Assignment[] | undefined {
  return assignmentsIn(documentsOf(path, text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n")));
}

export function assignmentsIn(documents: ConfigNode[] | undefined): Assignment[] | undefined {
  const found: Assignment[] = [];
  let holders = 0;
  const visitEntries = (entries: [string, ConfigNode][], outer: string[], holder: string, isItem?: boolean) => {
    for (const [part, node] of entries.filter(([name]) => !REPEATABLE.test(name))) {
      const [key, slot] = [[...outer, part], `${holder}\0${part}`];
      found.push({ key, name: keyText(key), slot, kind: node.kind, value: contentOf(node), line: node.line, isItem });
      visit(node, key, slot);
    }
  };
  const visitItem = (item: ConfigNode, key: string[]) => {
    if (item.kind !== "scalar") visit(item, [...key, `[${itemName(item) ?? ""}]`], String(++holders));
  };
  const visit = (node: ConfigNode, key: string[], slot: string): void => {
    if (node.kind === "map") visitEntries(node.entries, key, slot);
    if (node.kind !== "list") return;
    const variables = /^env(ironment)?$/.test(key.at(-1) ?? "") ? node.items.flatMap(variableOf) : [];
    if (variables.length > 0) visitEntries(variables, key, slot, true);
    else for (const item of node.items) visitItem(item, key);
  };
  for (const document of documents ?? []) visit(document, [], String(++holders));
  return documents && found;
}
