import { ALL_LANGUAGES } from "../languages/registry.js";
import { CLOSERS, CodeTokens, isComment, OPENERS, type Tokens } from "./code.js";
import {
  commentWords,
  DOUBLE,
  HASH,
  type Lexicon,
  lexicon,
  QUOTES,
  SLASHES,
  type TokenScan,
  TRIPLE,
} from "./lexicon.js";

const NEVER = "(?!)";
/** Where any space separates arguments, as in `rm -r / tmp`. */
const ARGUMENT = String.raw`[^\s"']+|\S`;
const SPACED_HASH = String.raw`(?<!\S)#.*`;
const BY_LINE = { breaks: "all", indented: true } as const;

/** After the languages come the kinds of file of which only the tokens are known. */
const LEXICONS: Lexicon[] = [
  ...ALL_LANGUAGES.map((language) => language.lexicon),
  { ...lexicon(/\.ya?ml$/, SPACED_HASH, QUOTES, String.raw`[^\s"',[\]{}]+|\S`), ...BY_LINE },
  { ...lexicon(/(^|\/)(gnu)?makefile(\.\w+)?$|\.ma?k$/, SPACED_HASH, QUOTES, String.raw`[^\s"':=+?]+|\S`), ...BY_LINE },
  { ...lexicon(/\.(ba|z|k)?sh$|(^|[/.])dockerfile$/, SPACED_HASH, `${DOUBLE}|'[^'\\n]*'?`, ARGUMENT), breaks: "all" },
  lexicon(/\.(kts?|scala|swift|cs|dart|[ch](pp|xx)?|cc|hh|php|proto|json[c5]?)$/, SLASHES, `${TRIPLE}|${QUOTES}`),
  lexicon(/\.(rb|toml|tf|pl|r|exs?)$/, HASH, `${TRIPLE}|${QUOTES}`),
  lexicon(/\.sql$/, "--.*", QUOTES),
  lexicon(/\.(md|markdown|rst|adoc)$/, NEVER, NEVER),
];
const OTHER = lexicon(/^/, NEVER, QUOTES);

export class TooManyTokens extends Error {}

/** The text without its formatting. `text` has plain line feeds. */
export function tokenize(path: string, text: string, maxTokens = Number.POSITIVE_INFINITY): Tokens {
  const name = path.toLowerCase();
  const known = LEXICONS.find(({ files }) => files.test(name)) ?? OTHER;
  const { tokens, rows } = new Scanner(known, text, maxTokens).read();
  if (!known.dropPunctuation) return { tokens, rows };
  const code = new CodeTokens({ tokens, rows });
  known.dropPunctuation(code);
  return code.finish();
}

class Scanner implements TokenScan, Tokens {
  end = 0;
  readonly tokens: string[] = [];
  readonly rows: number[] = [];
  #row = 0;
  /** Set from a line break until the next token of code. */
  #indentation: string | undefined = "";
  #continued = false;
  readonly #brackets: { mark: string; tuple?: boolean; commas: number }[] = [];
  /** The place of the last token that is not a comment's. */
  #last = -1;

  constructor(
    private readonly lexicon: Lexicon,
    readonly text: string,
    private readonly maxTokens: number,
  ) {}

  read(): Tokens {
    const { pattern, breaks, spell, scanner } = this.lexicon;
    const plain = scanner?.(this) ?? ((token: string) => this.code(token));
    for (;;) {
      pattern.lastIndex = this.end;
      const match = pattern.exec(this.text);
      if (!match) return this;
      const { 0: token, 1: comment, 2: literal, index } = match;
      const space = this.text.slice(this.end, index);
      this.#space(space);
      this.end = index + token.length;
      // The prefixes keep code from reading the same once it is commented out or quoted.
      if (comment) this.#spanning(comment, (line) => commentWords(line).map((word) => `# ${word}`));
      else if (literal) this.literal(spell?.(literal, this.previous, space) ?? literal);
      else if (token === "\\" && this.text[this.end] === "\n" && breaks !== "none") this.#continued = true;
      else plain(token);
    }
  }

  get previous(): string {
    return this.tokens[this.#last] ?? "";
  }

  get bracket(): string | undefined {
    return this.#brackets.at(-1)?.mark;
  }

  #space(space: string): void {
    if (this.tokens.length === 0 && this.#row === 0) this.#indentation = space;
    const last = space.lastIndexOf("\n");
    if (last < 0) return;
    this.#row += space.split("\n").length - 1;
    if (!this.#continued) this.#indentation = space.slice(last + 1);
    this.#continued = false;
  }

  #spanning(text: string, tokensOf: (line: string) => string[]): void {
    for (const [index, line] of text.split("\n").entries()) {
      if (index > 0) this.#row += 1;
      for (const token of tokensOf(line)) this.#push(token);
    }
  }

  literal(text: string): void {
    this.#beginLine();
    this.#spanning(text, (line) => [`" ${line}`]);
  }

  code(token: string): void {
    this.#beginLine();
    const inside = this.#brackets.at(-1);
    if (token === "," && inside) inside.commas += 1;
    else if (OPENERS.has(token))
      this.#brackets.push({ mark: token, tuple: this.lexicon.mayBeTuple?.(token, this.previous), commas: 0 });
    else if (CLOSERS.has(token)) this.#close();
    this.#push(token);
  }

  #beginLine(): void {
    const { breaks, indented } = this.lexicon;
    const counts = breaks === "all" || (breaks === "statements" && this.#brackets.length === 0);
    if (this.#indentation !== undefined && counts) this.#push(`\n${indented ? this.#indentation : ""}`);
    this.#indentation = undefined;
  }

  /** Wrapping a list brings a comma before its bracket. It means something in `(a,)`, `table[a,]` and `[a,,]`. */
  #close(): void {
    const bracket = this.#brackets.pop();
    const hole = [",", "["].includes(this.tokens[this.#last - 1] ?? "");
    if (this.previous !== "," || hole || (bracket?.tuple && bracket.commas === 1)) return;
    this.tokens.splice(this.#last, 1);
    this.rows.splice(this.#last, 1);
  }

  #push(token: string): void {
    if (this.tokens.length >= this.maxTokens) throw new TooManyTokens();
    if (!isComment(token)) this.#last = this.tokens.length;
    this.tokens.push(token);
    this.rows.push(this.#row);
  }
}
