import { ANY_NAME, type Name, nameContains, namesMeet, parseName } from "./name.js";
import { fits, type Item, meet, type Sequence, STAR, sequenceOf } from "./sequence.js";

/** A set of file paths: one literal path, or a glob without braces. */
export class Pattern {
  /** The text that all its paths start with, and end with. */
  readonly prefix: string;
  readonly suffix: string;
  /** The longest text between two wildcards, which all its paths hold. */
  readonly #middle: string;
  #names: Sequence<Name> | undefined;

  constructor(
    readonly text: string,
    readonly literal = !/[*?]/.test(text),
  ) {
    this.prefix = this.#beforeWildcard(text);
    this.suffix = literal ? text : afterWildcards(text);
    this.#middle = literal ? "" : betweenWildcards(text);
  }

  /** Whether some file path matches both. */
  meets(other: Pattern): boolean {
    return this.mayMeet(other) && meet(this.#sequence, other.#sequence, namesMeet);
  }

  /** A quick test that is true whenever `meets` is. */
  mayMeet(other: Pattern): boolean {
    if (other.literal) return this.#mayMatch(other.text);
    if (this.literal) return other.#mayMatch(this.text);
    const { prefix, suffix } = other;
    return (
      (this.suffix.endsWith(suffix) || suffix.endsWith(this.suffix)) &&
      (this.prefix.startsWith(prefix) || prefix.startsWith(this.prefix)) &&
      isOutside(prefix) === isOutside(this.prefix)
    );
  }

  /** True only if it matches every path of `other`. An exact test is exponential, so a rare case is missed. */
  contains(other: Pattern): boolean {
    return this.mayMeet(other) && fits(this.#sequence, other.#sequence.items, nameContains);
  }

  /** The text that the last name of all its paths starts with. */
  fileNamePrefix(): string {
    return this.#beforeWildcard(this.text.slice(this.text.lastIndexOf("/") + 1));
  }

  /** The same for the name at `depth`, from 0. It is "/", which starts no name, when its paths are not that deep. */
  namePrefix(depth: number): string {
    const names = this.text.split("/", depth + 1);
    return !this.literal && names.includes("**") ? "" : this.#beforeWildcard(names[depth] ?? "/");
  }

  #mayMatch(path: string): boolean {
    return (
      path.endsWith(this.suffix) &&
      path.includes(this.#middle) &&
      path.startsWith(this.prefix) &&
      isOutside(path) === isOutside(this.prefix)
    );
  }

  #beforeWildcard(text: string): string {
    const at = this.literal ? -1 : text.search(/[*?]/);
    return at < 0 ? text : text.slice(0, at);
  }

  /** Parsed on demand, because most claimed files are never compared with a glob. */
  get #sequence(): Sequence<Name> {
    this.#names ??= sequenceOf(
      this.literal ? this.text.split("/") : parseNames(this.text),
      (name) => name === ANY_NAME,
    );
    return this.#names;
  }
}

function parseNames(text: string): Item<Name>[] {
  const names = text.split("/").map((name) => (name === "**" ? STAR : parseName(name)));
  // `src/**` is what lies below `src`, and not a file of that name.
  return names.at(-1) === STAR ? [...names, ANY_NAME] : names;
}

/** Leaves out a leading slash, since a `**` before it may stand for nothing. */
function afterWildcards(text: string): string {
  const rest = text.slice(Math.max(text.lastIndexOf("*"), text.lastIndexOf("?")) + 1);
  return rest.startsWith("/") ? rest.slice(1) : rest;
}

function betweenWildcards(text: string): string {
  const pieces = text.split(/\/?[*?]+\/?/).slice(1, -1);
  return pieces.reduce((longest, piece) => (piece.length > longest.length ? piece : longest), "");
}

/** A glob of the repository does not reach a path outside it. */
function isOutside(prefix: string): boolean {
  return prefix.startsWith("/") || prefix.startsWith("../");
}
