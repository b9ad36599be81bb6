import type { Call, Facts, Signature } from "../facts.js";

/** The facts of a file in a light language. Its scopes and uses are empty. */
export interface LightFacts extends Facts {
  names?: NameFacts;
}

/** What a light language's queries found in one file. Paths of names are joined by dots, whatever the language writes. */
export interface NameFacts {
  definitions: NameDefinition[];
  uses: NameUse[];
  /** Words that may define a name in a way that no query follows, as a symbol or a macro's body can. */
  mentions: string[];
  /** The namespaces of which the file sees every name. */
  wildcards: string[];
  /** The same, for every file. */
  globalWildcards: string[];
  /** Where containers get further members: from a base, as it is written, or with `ANYTHING` from dynamic code. */
  suppliers: [container: string, supplier: string][];
  /** So much failed to parse that the file counts as not read. */
  isGap: boolean;
}

export const ANYTHING = "*";

export type NameKind = "type" | "function" | "method" | "constructor" | "value" | "macro";

export interface NameDefinition {
  /** A constructor has its type's. */
  name: string;
  kind: NameKind;
  line: number;
  /** The namespaces and types around it; for a constructor, around its type. */
  container: string;
  /** It is reached through a type or a value, and not through a namespace. */
  member?: boolean;
  /** The ways to call it. With none, any call fits. */
  signatures?: Signature[];
  /** Two definitions are duplicates when they share a name, a `block` and a slot. With none, it may be repeated. */
  slot?: string;
  /** Tells apart the blocks of one version of a file. */
  block?: number;
  override?: boolean;
  private?: boolean;
  conditional?: boolean;
}

export interface NameUse {
  name: string;
  line: number;
  /** The same in every version of the file that holds this line. */
  mark: number;
  container: string;
  /** The path that is written before the name, or that an import gives it. */
  qualifier?: string;
  /** The qualifier starts at the root. */
  absolute?: boolean;
  /** It follows a value. */
  member?: boolean;
  /** Only a type can stand here. */
  type?: boolean;
  call?: Call & { block?: boolean };
  conditional?: boolean;
}

export const joinNames = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(".");
export const lastNameOf = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
export const qualifierOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf(".")));
