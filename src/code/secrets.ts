import { wordsOf } from "./contradictions/keys.js";
import { isUnsupportedSource, sourceKindOf } from "./languages/registry.js";

export const MASK = "***";

const SECRET_WORD =
  /passw(or)?d|passphrase|secret|credential|tokens?$|^(db|pg|my?sql|smtp|admin|root)pass$|^(pass|pwd?|pin|salt|pepper|dsn|auth|authorization|bearer|cookie|webhook)$|^(api|access|private|signing|master|encryption|license)?keys?$/;

const SECRET_LOOKS = [
  /:\/\/[^\s/]*@|:\/\/[^\s:/]*:[^\s@]{1,200}@|\w:[^\s@]{1,200}@\w/,
  /(passw(or)?d|pwd|secret|token|key|sig(nature)?)["']?\s?[=:]/i,
  /\b([sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|whsec_|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w-]{6}/,
  /-----BEGIN|\b(Bearer|Basic) \S/,
];

/** A long unbroken run that mixes letters and digits, or switches case too often to be words. */
function looksRandom(text: string): boolean {
  const runs = text.match(/[A-Za-z\d+/]{16,}/g) ?? [];
  const mixed = (run: string) => (/\d/.test(run) && /[a-z]/i.test(run)) || wordsOf(run).length > run.length / 4;
  return runs.some(mixed) || /[\da-f]{8}(-[\da-f]{4}){3}-/i.test(text);
}

export const namesSecret = (text: string): boolean => wordsOf(text).some((word) => SECRET_WORD.test(word));

export const looksSecret = (text: string): boolean => looksRandom(text) || SECRET_LOOKS.some((look) => look.test(text));

/** A string, or the start of one that the line does not close. */
const STRING = /(["'`])((?:\\.|(?!\1)[^\\])*\\?)\1|(["'`])([^"'`]*)$/g;
const NAME_BEFORE_STRING = /([\w-]+)["']?(?:\s*:\s*[\w&]+|\s+string)?\s*[:=]\s*(?:\([^()]*|[rbfu]{0,2}(?:""|'')?)$/;

/** A line of code with every string masked that looks secret, or that follows a name which says so. */
export function maskStrings(line: string): string {
  return line.replace(STRING, (whole: string, quote = "", content = "", opening = "", rest = "", at = 0) => {
    const named = namesSecret(NAME_BEFORE_STRING.exec(line.slice(Math.max(0, at - 80), at))?.[1] ?? "");
    if (quote) return content !== "" && (named || looksSecret(content)) ? quote + MASK + quote : whole;
    // A lone `'` may as well be an apostrophe or a lifetime.
    return rest.trim() !== "" && (named || (opening !== "'" && looksSecret(rest))) ? opening + MASK : whole;
  });
}

/**
 * Quoted lines of any file, with their secrets masked and their line breaks kept. Masking them again changes nothing.
 * In source code, what stands outside strings and comments is left to be read. Without `path`, nothing is taken for code.
 */
export function maskSecrets(text: string, path?: string): string {
  const isCode = path !== undefined && (sourceKindOf(path) !== undefined || isUnsupportedSource(path));
  const maskLine = isCode ? maskCode : settingsMasker();
  let inKey = false;
  return text.replace(/[^\r\n]+/g, (line) => {
    if (line.includes("-----END")) inKey = false;
    const encoded = (inKey ? /^\s*[\w+/=]+\s*$/ : /^\s*[A-Za-z\d+/]{40,}=*\s*$/).test(line);
    if (encoded && (inKey || looksRandom(line))) return line.replace(/\S+/, MASK);
    if (line.includes("-----BEGIN") && !line.includes("-----END")) inKey = true;
    return maskLine(line);
  });
}

const COMMENT = /(?<=^|\s)(?:\/\/|\/\*|#|--\s).*|^\s*\*\s.*/;
const NUMBER_SET = /(?<![\w$])([A-Z_][A-Z\d_]*)(\s*(?::\s*\w+\s*)?=\s*)-?\d[\w.]*/g;

function maskCode(line: string): string {
  return maskStrings(line)
    .replace(NUMBER_SET, (whole, name: string, equals: string) => (namesSecret(name) ? name + equals + MASK : whole))
    .replace(COMMENT, maskProse);
}

/** A name and what leads to its value: `a=`, `"a": `, `<a>`, `--a ` or `ENV A `. */
const NAME_BEFORE_VALUE =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*[:=]+[ \t]*|<([\w.:-]+)>|(?<!\S)(?:--|(?:ENV|ARG) +)([\w.-]+)[ \t]+/g;
/** A value that holds nothing more to mask: none, the start of a block, or a string that is empty or masked. */
const NOTHING_TO_MASK = /^(?:[[{]|[|>][+-]?|(["'`])(?:\*{3})?\1[,;]?)?\s*$/;

/** Masks all that follows a name which says that it is secret, and each word that looks so. */
function maskProse(line: string): string {
  const name = [...line.matchAll(NAME_BEFORE_VALUE)].find(([, a, b, c]) => namesSecret(a ?? b ?? c ?? ""));
  if (!name) return maskWords(line);
  const value = line.slice(name.index + name[0].length);
  return maskWords(line.slice(0, name.index)) + name[0] + maskValue(value);
}

const maskValue = (value: string): string => (NOTHING_TO_MASK.test(value) ? value : MASK);

function maskWords(text: string): string {
  return text.replace(/\b(Bearer|Basic) \S+/g, `$1 ${MASK}`).replace(/[^\s"'`<>]+/g, (word) => {
    const name = /^[\w.-]+(?:=(?!=|$)|:$)/.exec(word)?.[0] ?? "";
    return looksSecret(word.slice(name.length)) ? name + MASK : word;
  });
}

const SECTION = /^\[+([^[\]]+)\]+\s*$/;
const KEY = /^[\s-]*(?:export\s+)?(?:["']?([\w.-]+)["']?[ \t]*[:=][ \t]*)?/;
/** A properties file may leave out the `=`. */
const SPACED_KEY = /^(\w+(?:[._][\w-]+)+[ \t]+)([^\s=:].*)/;

/** Masks the successive lines of a file that is not code. A value is secret under any key above it that says so. */
function settingsMasker(): (line: string) => string {
  let inSecretSection = false;
  /** The column of the secret key whose value goes on in the lines that are indented further. */
  let secretColumn = Number.POSITIVE_INFINITY;
  /** The line above was `name: DB_PASSWORD`, as in a container's environment. */
  let afterSecretName = false;
  return (written) => {
    if (written.trim() === "") return written;
    const line = maskStrings(written);
    const section = SECTION.exec(line)?.[1];
    if (section !== undefined) inSecretSection = namesSecret(section);
    const [head = "", key = ""] = KEY.exec(line) ?? [];
    const [value, column] = [line.slice(head.length), line.search(/[^\s-]/)];
    const inherited = column > secretColumn || (key !== "" && inSecretSection) || (key === "value" && afterSecretName);
    if (column <= secretColumn) secretColumn = namesSecret(key) ? column : Number.POSITIVE_INFINITY;
    afterSecretName = key === "name" && namesSecret(value);
    if (inherited) return maskWords(head) + maskValue(value);
    const [, spacedKey = "", spacedValue = ""] = SPACED_KEY.exec(line) ?? [];
    return namesSecret(spacedKey) ? spacedKey + maskValue(spacedValue) : maskProse(line);
  };
}
