import { type Node, Query } from "web-tree-sitter";
import { fnv1a } from "../../base/canonical.js";
import { groupBy } from "../../base/collections.js";
import type { LanguageReader } from "../language.js";
import { lineOf } from "../languages/common.js";
import { type Captured, Captures, pathOf } from "./captures.js";
import {
  ANYTHING,
  joinNames,
  lastNameOf,
  type NameDefinition,
  type NameFacts,
  type NameUse,
  qualifierOf,
} from "./facts.js";
import type { LightLanguage } from "./language.js";
import { type Extent, isCallable, Outline } from "./outline.js";

const queries = new Map<LightLanguage, Query>();

export function readerOf(language: LightLanguage): LanguageReader {
  return {
    grammarsFor: () => [language.grammar],
    readNames(root, text) {
      const query = queries.get(language) ?? new Query(root.tree.language, language.queries);
      queries.set(language, query);
      return new NameReader(language, new Captures(query.matches(root), language), root, text).read();
    },
  };
}

const PATH = /^[\w$]+(\.[\w$]+)*$/;
const LONGEST_PATH = 200;

class NameReader {
  readonly #outline: Outline;
  readonly #mentions = new Set<string>();
  /** By the outermost function that binds them. Those under no function hold for the whole file. */
  readonly #locals = new Map<Extent | undefined, Set<string>>();
  readonly #imports = new Map<string, string>();
  readonly #conditionals: [from: number, to: number][];
  readonly #lines: string[];

  constructor(
    private readonly language: LightLanguage,
    private readonly captures: Captures,
    private readonly root: Node,
    text: string,
  ) {
    this.#outline = new Outline(captures, text.length);
    this.#conditionals = captures.all("conditional").map((node) => [node.startIndex, node.endIndex]);
    this.#lines = text.split("\n");
  }

  read(): NameFacts {
    const { captures } = this;
    for (const node of captures.all("local")) this.#bind(node);
    for (const { text } of captures.all("mention"))
      for (const word of text.match(/[A-Za-z_]\w*[?!]?/g) ?? []) this.#mentions.add(word);
    for (const { import: imported, prefix, alias } of captures.matches) {
      const path = imported && joinNames(pathOf(prefix), pathOf(imported));
      if (path) this.#imports.set(alias?.text ?? lastNameOf(path), path);
    }
    const supplier = (node: Node, text: string): [string, string] => [this.#outline.around(node)[0]?.path ?? "", text];
    return {
      definitions: this.#definitions(),
      uses: this.#uses(),
      mentions: [...this.#mentions],
      wildcards: captures.all("import.all").map(pathOf),
      globalWildcards: captures.all("import.global").map(pathOf),
      suppliers: [
        ...captures.all("base").map((node) => supplier(node, pathOf(node))),
        ...captures.all("dynamic").map((node) => supplier(node, ANYTHING)),
      ],
      isGap: this.root.hasError && (!this.language.macros || this.#isMostlyLost()),
    };
  }

  /** The grammar recovers whole declarations inside an error, so only the tokens that lie loose in one are lost. */
  #isMostlyLost(): boolean {
    const loose = this.root
      .descendantsOfType("ERROR")
      .flatMap(({ children }) => children.filter((child) => child.childCount === 0 && !child.isExtra));
    return new Set(loose.map(lineOf)).size * 4 > Math.max(this.#lines.length, 20);
  }

  #bind(name: Node, scope = this.#outline.around(name).findLast(isCallable)): void {
    this.#locals.set(scope, (this.#locals.get(scope) ?? new Set()).add(name.text));
  }

  #isConditional({ startIndex }: Node): true | undefined {
    return this.#conditionals.some(([from, to]) => from <= startIndex && startIndex < to) || undefined;
  }

  #definitions(): NameDefinition[] {
    const byOwner = (capture: string) =>
      groupBy(this.captures.all(capture), (node) => this.#outline.around(node)[0]?.node.id);
    const [override, hidden, extension] = [byOwner("override"), byOwner("private"), byOwner("extension")];
    const [repeatable, variants] = [byOwner("repeatable"), byOwner("variant")];
    return this.#outline.extents.flatMap((extent): NameDefinition[] => {
      const { kind, node, name, parameters, parent } = extent;
      if (kind === "namespace" || (kind === "function" && this.captures.has("define.constructor", node))) return [];
      const outer = this.#outline.around(node).findLast((each) => each.node.id !== node.id && isCallable(each));
      if (outer && name && (kind === "value" || kind === "function")) {
        this.#bind(name, outer);
        if (kind === "function" || parent !== outer) this.#mentions.add(name.text);
        return [];
      }
      const written = pathOf(name);
      const path = kind === "constructor" ? extent.path : joinNames(parent?.path, written);
      if (kind === "constructor" ? parent?.kind !== "type" : !written) return [];
      const holder = kind === "constructor" ? parent?.parent : parent;
      const isSound = !(parameters ?? node).hasError && !node.parent?.isError;
      const overload = this.language.overloads && parameters ? this.captures.typesOf(parameters) : "";
      const variant = (variants.get(node.id) ?? []).map(({ text }) => text.replace(/\s/g, ""));
      const isOutOfLine = kind !== "type" && written.includes(".");
      const isMember =
        kind === "method" || isOutOfLine || extension.has(node.id) || (holder && holder.kind !== "namespace");
      return [
        {
          name: lastNameOf(path),
          kind,
          line: lineOf(name ?? node),
          container: qualifierOf(path),
          member: (kind !== "macro" && isMember) || undefined,
          signatures: this.#signaturesOf(extent),
          ...(isSound &&
            !repeatable.has(node.id) && {
              slot: [kind, overload, ...variant].join(" "),
              block: node.parent?.startIndex,
            }),
          override: override.has(node.id) || undefined,
          private: (hidden.has(node.id) && !(this.language.macros && isMember)) || undefined,
          conditional: this.#isConditional(node),
        },
      ];
    });
  }

  #signaturesOf({ node, parameters }: Extent): NameDefinition["signatures"] {
    if (!parameters) return this.captures.has("parameters.none", node) ? [{ parameters: [] }] : undefined;
    if (parameters.hasError || this.captures.has("ignore", parameters)) return undefined;
    return this.captures.signaturesOf(parameters);
  }

  #uses(): NameUse[] {
    const merged = new Map<number, Captured>();
    for (const match of this.captures.matches) {
      const node = match.use ?? match["use.type"];
      if (node) merged.set(node.id, Object.assign(merged.get(node.id) ?? { use: node }, match));
    }
    const uses = new Map<string, NameUse>();
    for (const match of merged.values()) {
      const use = this.#useOf(match.use as Node, match);
      if (use) uses.set(JSON.stringify(use), use);
    }
    return [...uses.values()];
  }

  #useOf(node: Node, match: Captured): NameUse | undefined {
    if (["name", "local", "label", "ignore"].some((capture) => this.captures.has(capture, node))) return undefined;
    const around = this.#outline.around(node);
    const { qualifier, receiver } = match;
    const written = qualifier && qualifier.endIndex - qualifier.startIndex < LONGEST_PATH ? pathOf(qualifier) : "";
    const member = receiver !== undefined || (qualifier !== undefined && !PATH.test(written));
    const own = pathOf(node);
    let path = member ? own : joinNames(written, own);
    const [first = ""] = path.split(".", 1);
    const isLocal = [undefined, around.findLast(isCallable)].some((scope) => this.#locals.get(scope)?.has(first));
    if (!own || (isLocal && !member && path === first && !match["use.type"])) return undefined;
    const isRooted = this.captures.has("absolute", node) || /^(\\|::)/.test((qualifier ?? node).text.slice(0, 2));
    const imported = member || isRooted ? undefined : this.#imports.get(first);
    if (imported) path = imported + path.slice(first.length);
    const line = lineOf(node);
    return {
      name: lastNameOf(path),
      line,
      mark: fnv1a((this.#lines[line - 1] ?? "").trim()),
      container: around[0]?.path ?? "",
      qualifier: qualifierOf(path) || undefined,
      absolute: isRooted || imported !== undefined || undefined,
      member: member || undefined,
      type: match["use.type"] && true,
      call: this.captures.callOf(match),
      conditional: this.#isConditional(node),
    };
  }
}
