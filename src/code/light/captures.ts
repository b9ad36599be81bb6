import type { Node, QueryMatch } from "web-tree-sitter";
import type { Parameter, Signature } from "../facts.js";
import type { NameUse } from "./facts.js";
import type { LightLanguage } from "./language.js";

/** The nodes of one match, by the names of their captures. */
export type Captured = Record<string, Node | undefined>;

/** A name as `a.b.c`, whatever stands between its parts, and without type arguments. */
export function pathOf(node: Node | undefined): string {
  return (node?.text ?? "")
    .replace(/<.*>|\s|^global::/gs, "")
    .split(/::|[\\.:]/)
    .filter(Boolean)
    .join(".");
}

/** What the queries said of each node of one file. */
export class Captures {
  readonly matches: Captured[];
  readonly #marks = new Map<string, Map<number, Node>>();
  readonly #labels = new Map<number, Node>();

  constructor(
    matches: QueryMatch[],
    private readonly language: LightLanguage,
  ) {
    this.matches = matches.map(({ captures }) => {
      const match: Captured = Object.create(null);
      for (const { name, node } of captures) {
        match[name] = node;
        this.#marks.set(name, (this.#marks.get(name) ?? new Map()).set(node.id, node));
      }
      const labelled = match.parameter ?? match.keyword;
      if (labelled && match.label) this.#labels.set(labelled.id, match.label);
      return match;
    });
  }

  has(capture: string, node: Node): boolean {
    return this.#marks.get(capture)?.has(node.id) ?? false;
  }

  all(capture: string): Node[] {
    return [...(this.#marks.get(capture)?.values() ?? [])];
  }

  signaturesOf(list: Node): Signature[] {
    const items = list.namedChildren.filter((item) => this.has("parameter", item));
    const isRest = (node: Node) => this.has("rest", node) || this.has("rest.keywords", node);
    const parameters = items
      .filter((item) => !isRest(item))
      .map(
        (item): Parameter => ({
          name: (this.#labels.get(item.id) ?? item).text,
          optional: this.has("optional", item) || undefined,
          by: this.has("keyword", item) ? "keyword" : this.language.namedArguments ? "either" : undefined,
        }),
      );
    const takes = (capture: string) => [list, ...items].some((node) => this.has(capture, node)) || undefined;
    const signature = {
      parameters,
      morePositional: takes("rest"),
      moreKeywords: takes("rest.keywords") || (this.language.namedArguments && takes("rest")),
      lenient: this.language.extraArguments,
    };
    return takes("self") ? [signature, { ...signature, parameters: parameters.slice(1) }] : [signature];
  }

  /** The parameters as they are written, without their names and defaults. */
  typesOf(list: Node): string {
    const written = list.namedChildren.map((item) => {
      const label = this.#labels.get(item.id);
      if (!label) return item.isExtra ? "" : item.text;
      const { text, startIndex } = item;
      return text.slice(0, label.startIndex - startIndex) + text.slice(label.endIndex - startIndex);
    });
    return written.map((text) => text.replace(/=.*|\s/gs, "")).join();
  }

  callOf({ arguments: list, block, call }: Captured): NameUse["call"] {
    if (list ? list.hasError || this.has("ignore", list) : !block && !call) return undefined;
    const items = (list?.namedChildren ?? []).filter((item) => !item.isExtra && !this.has("ignore", item));
    const given = items.filter((item) => !this.has("rest", item));
    const keywords = given.flatMap((item) => (this.has("keyword", item) && this.#labels.get(item.id)?.text) || []);
    return {
      positional: given.length - keywords.length,
      ...(keywords.length > 0 && { keywords }),
      ...(given.length < items.length && { spread: true }),
      ...(block && { block: true }),
    };
  }
}
