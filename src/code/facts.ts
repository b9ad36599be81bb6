import type { HttpFacts } from "./api/facts.js";
import type { ConfigDocument } from "./config/tree.js";

/** What a source file defines and uses, in terms that no rule needs a language to read. Facts are plain JSON. */
export interface Facts {
  /** Elsewhere a scope is its index here. */
  scopes: Scope[];
  /** The scope whose names other files see as this module's members. */
  exports: number;
  uses: Use[];
  extensions: Extension[];
  /** The parse had errors, so a name that seems absent may be there. */
  damaged: boolean;
  /** Whatever the language needs to find modules, such as a declared package name. */
  notes: Record<string, string>;
  http?: HttpFacts;
  /** Each key of the file's literals, with a digest of the lines that set it. */
  literalKeys?: [key: string, digest: number][];
  repeats?: RepeatedKey[];
  /** All that is known of a YAML file. Absent where it cannot be read by key. */
  documents?: ConfigDocument[];
}

/** One entry of a list whose keys must differ: a literal's field, a keyword argument, a case, an enum's number. */
export interface KeyedEntry {
  kind: "field" | "key" | "argument" | "case" | "number";
  key: string;
  line: number;
  /** A repeat stops the build. Otherwise one of the two is silently lost. */
  refused: boolean;
}

/** An entry whose key its list already has, at the line `first`. */
export interface RepeatedKey extends KeyedEntry {
  first: number;
}

/** Names of different spaces, such as `type` and `value`, never meet. A name with no space is in all of them. */
export type Space = string;

/** The way to a value. Where a language cannot tell, it gives no expression at all. */
export type Expr =
  /** Stands for such a value as the receiver of a call, whose member's name is still worth knowing. */
  | { is: "untraced" }
  /** Looked up in that scope, then in its parents. */
  | { is: "name"; name: string; scope: number; space?: Space }
  | { is: "member"; of: Expr; name: string; space?: Space }
  /** As the language's `findModule` reads it. */
  | { is: "module"; spec: string }
  /** The type, namespace or object whose members are in that scope. */
  | { is: "scope"; scope: number }
  /** A value of a type. */
  | { is: "instance"; of: Expr }
  /** What calling a function, or constructing a type, gives. */
  | { is: "result"; of: Expr }
  /** The declared type of a function's parameter, as a value of it. */
  | { is: "parameter"; of: Expr; index: number }
  /** A type, or an instance, with only its inherited members. */
  | { is: "super"; of: Expr }
  /** All that its own file knows of a type parameter. Other files may know the argument, so they do not follow it. */
  | { is: "bound"; of: Expr }
  /** A container, such as a `promise` or a `list`, and what taking from one with the same tag gives. */
  | { is: "wrap" | "unwrap"; tag: string; of: Expr };

export interface Scope {
  /** Where a name is looked up next. A language whose methods cannot see members by bare name skips the type's scope. */
  parent?: number;
  /** Tells the scope from its neighbours in every version of the file, such as `Cart.total`. */
  label: string;
  definitions: Definition[];
  /** Modules or types whose members are all visible here. */
  wildcards?: Expr[];
  /** Names may come from somewhere that cannot be seen: a macro, `__getattr__`, a computed key, `eval`. */
  open?: boolean;
  /** The other files of the language's `packageOf` add to this scope. */
  shared?: boolean;
  /** Set when the definitions are the members of a type, namespace or object. */
  type?: { name: string; bases: Expr[] };
}

export interface Definition {
  name: string;
  line: number;
  space?: Space;
  /** What the name stands for: an import's source, a type's scope, an instance of a declared type, an initial value. */
  value?: Expr;
  /** Its `value` is a declared type, which holds whatever else is assigned to the name. */
  declared?: boolean;
  /** For a function. Several definitions of one name with signatures are overloads. */
  signature?: Signature;
  /** The value that a call gives. */
  returns?: Expr;
  /** Two definitions of one name in one scope are duplicates when they share a slot. With none, it may be repeated. */
  slots?: string[];
  /** A duplicate is legal, and silently takes its place. */
  replaceable?: boolean;
  /** A member that every implementer must have. */
  required?: boolean;
  /** No other file can reach it, and no outside base class is likely to have it. */
  private?: boolean;
  /** An import that stops the build when nothing uses it. */
  mustBeUsed?: boolean;
}

export interface Signature {
  /** Without the receiver. */
  parameters: Parameter[];
  /** It takes any further positional arguments; any further keywords. */
  morePositional?: boolean;
  moreKeywords?: boolean;
  /** Reached through its type and not an instance, it takes the instance as its first argument. */
  receiver?: boolean;
  /** The language lets a call pass too few or too many arguments. */
  lenient?: boolean;
  /** Something, such as an unknown decorator, may change how it is called. */
  unsure?: boolean;
  /** How many values it returns, where a call must take them all. */
  results?: number;
}

export interface Parameter {
  name: string;
  optional?: boolean;
  /** How it can be passed. By default, by position only. */
  by?: "keyword" | "either";
  /** The declared type as written, without white space. */
  type?: string;
  /** A value of that type, where passing an argument claims that it implements the type. */
  value?: Expr;
}

export interface Call {
  positional: number;
  keywords?: string[];
  /** Some arguments are spread, so there may be more than these. */
  spread?: boolean;
  /** Nothing checks this call, so arguments that are left over are ignored. */
  lenient?: boolean;
  /** How many returned values it takes, when it takes any. */
  results?: number;
  /** Its only argument is a call of this function, and each result of that is an argument. */
  forwards?: Expr;
}

/** A place that needs something to exist. Only the last step of `target` is judged; each step before it is a use of its own. */
export interface Use {
  target: Expr;
  line: number;
  call?: Call;
  /** This type or value claims to have every required member of `target`. */
  implementer?: Expr;
  /** The same in every version of the file that holds this line. */
  key: string;
}

/** Members that are added to a type from outside its own definition. */
export interface Extension {
  /** The type's plain name, and the way to it. */
  name: string;
  of: Expr;
  scope: number;
  /** It is written for a type parameter, so it may add to any type. */
  blanket?: boolean;
}
