import type { Expr } from "../../facts.js";
import { instanceOf, words } from "../common.js";
import { bind, nestedFrame, type PythonFrame, readOperand, wrap } from "./frame.js";
import { descendants, type PythonNode } from "./syntax.js";
import { parseType } from "./type-text.js";
import { lastPart } from "./words.js";

const TRANSPARENT = words("Optional ClassVar Final Annotated Required NotRequired");
const LISTS = words(`
  List list Sequence MutableSequence Iterable Iterator Collection Set set FrozenSet frozenset AbstractSet Deque deque
  Generator AsyncIterable AsyncIterator AsyncGenerator`);
const DICTS = words("Dict dict Mapping MutableMapping DefaultDict defaultdict OrderedDict");
const AWAITABLES = words("Awaitable Coroutine Deferred");
const TYPE_COMMENT = /[ \t]*#[ \t]*type:(?![ \t]*ignore)([^#\n]*)/y;

/** Notes the names in an annotation as uses, and gives a value of that type. */
export function readAnnotation(frame: PythonFrame, node: PythonNode | undefined): Expr | undefined {
  if (!node) return undefined;
  switch (node.type) {
    case "type":
    case "parenthesized_expression":
      return readAnnotation(frame, node.children[0]);
    case "string": {
      const [content] = frame.source.literal(node) === undefined ? [] : node.children;
      return content && readAnnotation(frame, parseType(frame.source.facts.text, content.start, content.end));
    }
    case "union_type":
    case "binary_operator":
      return readUnion(frame, node.children);
    case "generic_type":
      return readGeneric(frame, node.children[0], node.children[1]?.children ?? []);
    case "subscript":
      return readGeneric(frame, node.children[0], node.children.slice(1));
    case "list":
    case "tuple":
    case "splat_type":
      for (const child of node.children) readAnnotation(frame, child);
      return undefined;
    case "member_type":
      return void readAnnotation(frame, node.children[0]);
    default:
      return instanceOf(readOperand(frame, node));
  }
}

function readUnion(frame: PythonFrame, members: PythonNode[]): Expr | undefined {
  const values = members
    .filter((member) => frame.source.text(member) !== "None")
    .map((member) => readAnnotation(frame, member));
  return values.length === 1 ? values[0] : undefined;
}

function readGeneric(frame: PythonFrame, head: PythonNode | undefined, args: PythonNode[]): Expr | undefined {
  const generic = readOperand(frame, head);
  const name = lastPart(frame.source.qualified(head));
  if (name === "Union") return readUnion(frame, args);
  const values = args.map((argument, index) => {
    const isData = name === "Literal" || (name === "Annotated" && index > 0);
    return isData ? void readOperand(frame, argument) : readAnnotation(frame, argument);
  });
  const [first] = values;
  if (TRANSPARENT.has(name)) return first;
  if (name === "Type" || name === "type") return first?.is === "instance" ? first.of : undefined;
  if (LISTS.has(name)) return wrap("list", first);
  if (DICTS.has(name)) return wrap("dict", values[1]);
  return AWAITABLES.has(name) ? wrap("promise", values.at(-1)) : instanceOf(generic);
}

/** The type that a `# type:` comment gives an assignment. Nothing runs a comment, so its names are not uses. */
export function readTypeComment(frame: PythonFrame, assignment: PythonNode): Expr | undefined {
  const { text } = frame.source.facts;
  TYPE_COMMENT.lastIndex = assignment.end;
  const written = TYPE_COMMENT.exec(text)?.[1];
  if (!written) return undefined;
  const type = parseType(text, TYPE_COMMENT.lastIndex - written.length, TYPE_COMMENT.lastIndex);
  return readAnnotation({ ...frame, caught: ["NameError", "AttributeError"] }, type);
}

/** The frame in which a generic function, class or alias sees its `[T]` parameters. */
export function withTypeParameters(frame: PythonFrame, list: PythonNode | undefined): PythonFrame {
  if (!list) return frame;
  const inner = nestedFrame(frame, "");
  for (const parameter of list.children) {
    const [name] = descendants(parameter, "identifier");
    if (name) bind(inner, name);
    readAnnotation(inner, descendants(parameter, "constrained_type")[0]?.children[1]);
  }
  return inner;
}
