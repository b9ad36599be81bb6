import { identify, type ListItem, nameOf } from "./items.js";
import { parseJson } from "./json.js";
import { parseToml } from "./toml.js";
import type { ConfigDocument, ConfigNode } from "./tree.js";
import { parseYaml } from "./yaml.js";

export interface ConfigSetting {
  /** An item of a list is `[name=web]`, `["value"]` or `[2]`, and so is a document when a file has several. */
  key: string[];
  /** The same however it was written. A map is `{}` and a list `[]`. */
  value: string;
  line: number;
}

/** A setting, or a map or list that holds some. */
export interface ConfigEntry extends ConfigSetting {
  /** The same in every version of the file, wherever the items of its lists have moved. */
  id: string;
  leaf: boolean;
}

const YAML = /\.ya?ml$/i;

const PARSERS: [RegExp, (text: string) => ConfigDocument[]][] = [
  [/\.(jsonc?|webmanifest)$|(^|\/)(\.(babel|eslint|swc)rc|(composer|pipfile|flake)\.lock)$/i, parseJson],
  [YAML, parseYaml],
  [/\.toml$|(^|\/)(pipfile|(cargo|poetry|uv)\.lock)$/i, parseToml],
];

export const isYaml = (path: string): boolean => YAML.test(path);

export function isConfig(path: string): boolean {
  return PARSERS.some(([pattern]) => pattern.test(path));
}

/** The documents of a config file. Undefined when it is none, does not parse, or is past a parser's limits. */
export function parseConfig(path: string, text: string): ConfigDocument[] | undefined {
  const parser = PARSERS.find(([pattern]) => pattern.test(path))?.[1];
  try {
    const documents = parser?.(text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n"));
    // Any prose is a valid YAML scalar, but it has no keys.
    return documents?.some(({ kind }) => kind === "scalar") ? undefined : documents;
  } catch {
    return undefined;
  }
}

/** Every setting of a config file in order, a repeated key each time. Undefined when it cannot be read by key. */
export function readSettings(path: string, text: string): ConfigSetting[] | undefined {
  const documents = parseConfig(path, text);
  const entries = documents && trackSettings([documents])[0];
  return entries?.filter(({ leaf }) => leaf).map(({ key, value, line }) => ({ key, value, line }));
}

/** The entries of successive versions of one file. */
export function trackSettings(versions: ConfigNode[][]): ConfigEntry[][] {
  const lists = new Map<string, ListItem[]>();
  return versions.map((documents) => flatten(documents, lists));
}

/** A key as people write it, such as `services[name=web].port`. */
export function keyText(key: string[]): string {
  return key.map((part, index) => (index === 0 || part.startsWith("[") ? part : `.${part}`)).join("");
}

/** `lists` holds the items of each list as last seen, and is brought up to date. */
function flatten(documents: ConfigNode[], lists: Map<string, ListItem[]>): ConfigEntry[] {
  const entries: ConfigEntry[] = [];
  const label = (node: ConfigNode, index: number) => `[${nameOf(node) ?? index}]`;

  const visit = (node: ConfigNode, id: string, key: string[]): void => {
    if (key.length > 0) entries.push({ id, key, line: node.line, ...contentOf(node) });
    if (node.kind === "map") for (const [name, value] of node.entries) visit(value, `${id}\0.${name}`, [...key, name]);
    if (node.kind !== "list") return;
    const items = identify(node.items, lists.get(id) ?? [], (item) => nameOf(item) === undefined);
    lists.set(id, items);
    for (const [index, item] of items.entries())
      visit(item.node, `${id}\0[${item.id}`, [...key, label(item.node, index)]);
  };

  const [previous = [], only] = [lists.get(""), documents.length === 1 ? documents[0] : undefined];
  // A file's only document is the same one whatever it holds.
  const items =
    only && previous.length <= 1
      ? [{ id: previous[0]?.id ?? "", node: only }]
      : identify(documents, previous, () => true);
  lists.set("", items);
  for (const [index, { id, node }] of items.entries()) visit(node, `\0${id}`, only ? [] : [label(node, index)]);
  return entries;
}

function contentOf(node: ConfigNode): Pick<ConfigEntry, "value" | "leaf"> {
  if (node.kind === "scalar") return { value: node.value, leaf: true };
  if (node.kind === "map") return { value: "{}", leaf: node.entries.length === 0 };
  return { value: "[]", leaf: node.items.length === 0 };
}
