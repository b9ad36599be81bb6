/** What a kind of file needs for its white space to be told from its meaning. */
export interface Syntax {
  /** Captures a comment as group 1 and a string literal as group 2. Any other match is a plain token. */
  pattern: RegExp;
  /** Which line breaks mean something: none, all, or those that begin a Python statement. */
  breaks: "none" | "all" | "statements";
  /** Whether the indentation after such a break does. */
  indented: boolean;
  /** Set where the style of quotes, and some punctuation, is formatting too. */
  dialect?: "script" | "python";
}

const NEVER = "(?!)";
const WORD = String.raw`[\p{L}\p{N}\p{M}_$]`;
/** Operators that mean something else when a space splits them. */
const OPERATOR = String.raw`\+\+|--|&&|\|\||[=!]==?|[-=]>|[<>]=`;
const CODE = String.raw`${WORD}+|${OPERATOR}|\S`;

// Every closing mark is optional, so that an unclosed one is read once and not again from each later mark.
const quoted = (mark: string) => String.raw`${mark}[^${mark}\\\n]*(?:\\.[^${mark}\\\n]*)*${mark}?`;
const fenced = (mark: string) => String.raw`${mark}[^]*?(?:${mark}(?<!(?<!\\)(?:\\\\)*[\\]${mark})|$)`;
const DOUBLE = quoted('"');
/** After a letter it is an apostrophe. */
const SINGLE = `(?<!${WORD})${quoted("'")}`;
const QUOTES = `${DOUBLE}|${SINGLE}`;
const TRIPLE = fenced('"""');
const SLASHES = String.raw`(?<!:)//.*|/\*[^]*?(?:\*/|$)`;
const HASH = "#.*";

function syntax(comment: string, literal: string, plain = CODE, layout: Partial<Syntax> = {}): Syntax {
  return {
    pattern: new RegExp(`(${comment})|(${literal})|${plain}`, "gu"),
    breaks: "none",
    indented: false,
    ...layout,
  };
}

/** Where any space separates arguments, as in `rm -r / tmp`. */
const ARGUMENT = String.raw`[^\s"']+|\S`;
const SPACED_HASH = String.raw`(?<!\S)#.*`;

const BY_NAME: [RegExp, Syntax][] = [
  [
    /\.(py[iw]?|bzl)$/,
    syntax(HASH, `${TRIPLE}|${fenced("'''")}|${DOUBLE}|${quoted("'")}`, CODE, {
      breaks: "statements",
      indented: true,
      dialect: "python",
    }),
  ],
  [/\.ya?ml$/, syntax(SPACED_HASH, QUOTES, String.raw`[^\s"',[\]{}]+|\S`, { breaks: "all", indented: true })],
  [
    /(^|\/)(gnu)?makefile(\.\w+)?$|\.ma?k$/,
    syntax(SPACED_HASH, QUOTES, String.raw`[^\s"':=+?]+|\S`, { breaks: "all", indented: true }),
  ],
  [/\.(ba|z|k)?sh$|(^|[/.])dockerfile$/, syntax(SPACED_HASH, `${DOUBLE}|'[^'\\n]*'?`, ARGUMENT, { breaks: "all" })],
  // Templates and regular expressions depend on what came before, so the tokenizer reads them.
  [/\.([cm]?[jt]sx?)$/, syntax(SLASHES, QUOTES, CODE, { dialect: "script" })],
  [/\.go$/, syntax(SLASHES, `${QUOTES}|\`[^\`]*\`?`)],
  // A lone quote in Rust is a lifetime.
  [/\.rs$/, syntax(SLASHES, String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?|'\\?.'`)],
  [/\.(java|kts?|scala|swift|cs|dart|[ch](pp|xx)?|cc|hh|php|proto|json[c5]?)$/, syntax(SLASHES, `${TRIPLE}|${QUOTES}`)],
  [/\.(rb|toml|tf|pl|r|exs?)$/, syntax(HASH, `${TRIPLE}|${QUOTES}`)],
  [/\.sql$/, syntax("--.*", QUOTES)],
  [/\.(md|markdown|rst|adoc)$/, syntax(NEVER, NEVER)],
];

const OTHER = syntax(NEVER, QUOTES);

export function syntaxOf(path: string): Syntax {
  const name = path.toLowerCase();
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? OTHER;
}

/** The words of a comment, without its marks, so that wrapping it anew changes nothing. */
export function commentWords(line: string): string[] {
  return line.replace(/^\s*(?:\/[/*]+|#+|--|\*+(?!\/))|\*\/$/g, "").match(COMMENT_WORD) ?? [];
}

const COMMENT_WORD = new RegExp(String.raw`${WORD}+|\S`, "gu");
