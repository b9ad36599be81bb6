import { createRequire } from "node:module";
import type * as Ast from "graphql/language/index.js";

/** A type, field, argument, enum value, directive or fragment. */
export interface GraphqlMember {
  /** Such as `User`, `User.posts`, `User.posts(first)`, `Result|User` of a union, `@auth` or `...Card`. */
  coordinate: string;
  /** The coordinate that it belongs to, or nothing. */
  parent: string;
  name: string;
  line: number;
  type?: string;
  /** It must be passed, or, in an interface, implemented. */
  isRequired?: boolean;
}

export interface GraphqlUse {
  /** A coordinate, or `$query` and the like, followed by steps such as `.posts` and `(first)`. */
  route: string[];
  line: number;
  /** The arguments of a field, the fields of an input object, or the one type that implements an interface. */
  given?: { names: string[]; of: "field" | "object" | "interface" };
  /** Which operation or fragment of the file it is in. A schema's uses have none. */
  query?: number;
}

export interface GraphqlOutline {
  members: GraphqlMember[];
  uses: GraphqlUse[];
  /** It has a template that does not parse. */
  isDamaged?: boolean;
}

export const NO_GRAPHQL: GraphqlOutline = { members: [], uses: [] };

export const isGraphqlFile = (path: string): boolean => /\.(graphqls?|gql)$/.test(path);
export const mayEmbedGraphql = (path: string): boolean => /\.([cm]?[jt]sx?|vue|svelte)$/.test(path);

const OPENING = /(?:(?<![\w`$/.-])(?:gql|graphql)(?:\(\s*)?|\/\* ?GraphQL ?\*\/\s*)`|`(?=#graphql)/;
const TEMPLATE = new RegExp(`(?:${OPENING.source})((?:[^\`\\\\]|\\\\[^])*)\``, "g");
const HOLE = /\$\{[^}]*\}/g;

export const embedsGraphql = (text: string): boolean => OPENING.test(text);

const load = createRequire(import.meta.url);

function parsed(text: string): readonly Ast.DefinitionNode[] | undefined {
  if (!text.replace(/#.*/g, "").trim()) return [];
  const { parse }: typeof Ast = load("graphql/language/parser.js");
  try {
    return parse(text, { allowLegacyFragmentVariables: true }).definitions;
  } catch {
    return undefined;
  }
}

/** Undefined for a GraphQL file with bad syntax. Of a source file, it reads the tagged templates. */
export function outlineGraphql(text: string, path: string): GraphqlOutline | undefined {
  const reader = new GraphqlReader();
  if (isGraphqlFile(path)) return reader.read(parsed(text), 0) ? reader.outline : undefined;
  if (!embedsGraphql(text)) return NO_GRAPHQL;
  for (const { 0: whole, 1: body = "", index } of text.matchAll(TEMPLATE)) {
    const lines = text.slice(0, index + whole.length - body.length - 1).split("\n");
    if (/^\s*(\/\/|\/?\*(?! ?GraphQL))/.test(lines.at(-1) ?? "") || !body.includes("{")) continue;
    const filled = (word: string) =>
      body.replace(HOLE, (hole) => word + hole.replace(/[^\n]/g, "")).replaceAll("\\`", "`");
    if (!reader.read(parsed(filled("")) ?? parsed(filled("__typename")), lines.length - 1))
      reader.outline.isDamaged = true;
  }
  return reader.outline;
}

const namedIn = (type: Ast.TypeNode): Ast.NamedTypeNode => ("type" in type ? namedIn(type.type) : type);

class GraphqlReader {
  readonly outline: GraphqlOutline = { members: [], uses: [] };
  #linesBefore = 0;
  #queries = 0;
  #query: number | undefined;

  read(definitions: readonly Ast.DefinitionNode[] | undefined, linesBefore: number): boolean {
    this.#linesBefore = linesBefore;
    for (const node of definitions ?? []) {
      this.#query = "selectionSet" in node ? this.#queries++ : undefined;
      if ("selectionSet" in node) this.#executable(node);
      else if ("name" in node) this.#definition(node);
      else {
        for (const root of node.operationTypes ?? []) {
          const [name, type] = [`$${root.operation}`, this.#type(root.type)];
          this.outline.members.push({ coordinate: name, parent: "", name, line: this.#line(root), type });
        }
      }
    }
    return definitions !== undefined;
  }

  #definition(node: Extract<Ast.TypeSystemDefinitionNode | Ast.TypeSystemExtensionNode, { name: Ast.NameNode }>): void {
    const name = `${"locations" in node ? "@" : ""}${node.name.value}`;
    if (node.kind.endsWith("Extension")) this.#use([name], node.name);
    else this.#member("", name, node.name);
    this.#directives(node);
    for (const type of ("types" in node && node.types) || []) this.#member(name, `|${this.#type(type)}`, type.name);
    for (const each of ("interfaces" in node && node.interfaces) || [])
      this.#use([each.name.value], each, { names: [name], of: "interface" });
    for (const value of ("values" in node && node.values) || []) this.#member(name, `.${value.name.value}`, value.name);
    for (const field of ("fields" in node && node.fields) || [])
      this.#field(name, `.${field.name.value}`, field, node.kind.startsWith("Interface"));
    for (const each of ("arguments" in node && node.arguments) || []) this.#field(name, `(${each.name.value})`, each);
  }

  #field(
    parent: string,
    step: string,
    node: Ast.FieldDefinitionNode | Ast.InputValueDefinitionNode,
    isPromised = false,
  ): void {
    const type = this.#type(node.type);
    const isInput = node.kind === "InputValueDefinition";
    const isRequired = isPromised || (isInput && node.type.kind === "NonNullType" && !node.defaultValue);
    this.#member(parent, step, node.name, { type, isRequired });
    this.#directives(node);
    if ("defaultValue" in node && node.defaultValue) this.#value([type], node.defaultValue);
    for (const each of ("arguments" in node && node.arguments) || [])
      this.#field(parent + step, `(${each.name.value})`, each);
  }

  #executable(node: Ast.ExecutableDefinitionNode): void {
    for (const { type, defaultValue } of node.variableDefinitions ?? []) {
      const name = this.#type(type);
      if (defaultValue) this.#value([name], defaultValue);
    }
    if ("operation" in node) this.#selections([`$${node.operation}`], node.selectionSet);
    else {
      this.#member("", `...${node.name.value}`, node.name);
      this.#selections([this.#type(node.typeCondition)], node.selectionSet);
    }
  }

  #selections(route: string[], set: Ast.SelectionSetNode | undefined): void {
    for (const node of set?.selections ?? []) {
      if (node.directives?.some(({ name }) => name.value === "client")) continue;
      if ("typeCondition" in node && node.typeCondition) {
        const type = this.#type(node.typeCondition);
        this.#use([...route, `|${type}`], node);
        this.#selections([type], node.selectionSet);
      } else if (!("name" in node)) this.#selections(route, node.selectionSet);
      else if (node.kind === "FragmentSpread") this.#use([`...${node.name.value}`], node);
      else if (!node.name.value.startsWith("__")) {
        const field = [...route, `.${node.name.value}`];
        this.#call(field, node);
        if ("selectionSet" in node) this.#selections(field, node.selectionSet);
      }
    }
  }

  #directives(node: { kind: string; directives?: readonly Ast.DirectiveNode[] }): void {
    for (const directive of node.directives ?? []) this.#call([`@${directive.name.value}`], directive);
  }

  #call(route: string[], node: Ast.FieldNode | Ast.DirectiveNode): void {
    const given = node.arguments ?? [];
    this.#use(route, node.name, { names: given.map(({ name }) => name.value), of: "field" });
    for (const { name, value } of given) {
      this.#use([...route, `(${name.value})`], name);
      this.#value([...route, `(${name.value})`], value);
    }
  }

  #value(route: string[], node: Ast.ValueNode): void {
    if (node.kind === "EnumValue") this.#use([...route, `.${node.value}`], node);
    else if ("values" in node) for (const each of node.values) this.#value(route, each);
    else if ("fields" in node) {
      this.#use(route, node, { names: node.fields.map(({ name }) => name.value), of: "object" });
      for (const { name, value } of node.fields) {
        this.#use([...route, `.${name.value}`], name);
        this.#value([...route, `.${name.value}`], value);
      }
    }
  }

  #type(type: Ast.TypeNode): string {
    const { name } = namedIn(type);
    if (!/^(Int|Float|String|Boolean|ID)$/.test(name.value)) this.#use([name.value], name);
    return name.value;
  }

  #member(parent: string, step: string, name: Ast.NameNode, more?: Partial<GraphqlMember>): void {
    this.outline.members.push({ coordinate: parent + step, parent, name: name.value, line: this.#line(name), ...more });
  }

  #use(route: string[], node: Ast.ASTNode, given?: GraphqlUse["given"]): void {
    this.outline.uses.push({ route, line: this.#line(node), given, query: this.#query });
  }

  #line(node: Ast.ASTNode): number {
    return this.#linesBefore + (node.loc?.startToken.line ?? 1);
  }
}
