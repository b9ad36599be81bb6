/** Control characters, line separators, and the marks that make text read in another order than it is stored. */
const UNSEEN = /[\p{Cc}\p{Zl}\p{Zp}\p{Cs}\p{Bidi_Control}]/gu;
const PLAIN_WORD = /^[\p{L}\p{M}\p{N}(),.;:?'"’…%/-]*$/u;
/** What renderers turn into a link with no markup at all. */
const LINK_LIKE = /\/\/|www\./i;

const spelt = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

function backticksAround(text: string, atLeast: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), atLeast));
}

/** Any text, as one inline code span. Not for a table, where a pipe would still end the cell. */
export function code(text: string): string {
  const line = text.replace(UNSEEN, spelt) || " ";
  const ticks = backticksAround(line, 1);
  const pad = /^[` ]|[` ]$/.test(line) ? " " : "";
  return ticks + pad + line + pad + ticks;
}

/** Sentences for the middle of a line. Words that could be markup become code, which reads well unrendered too. */
export function prose(text: string): string {
  const words = text.trim().split(/\s+/);
  return words.map((word) => (PLAIN_WORD.test(word) && !LINK_LIKE.test(word) ? word : codeWord(word))).join(" ");
}

function codeWord(word: string): string {
  return /.[,.;:]$/.test(word) ? code(word.slice(0, -1)) + word.slice(-1) : code(word);
}

/** Any text, as a block that it cannot close. */
export function fenced(text: string, language = "text"): string {
  const body = text.replace(/\r$/gm, "").replace(UNSEEN, (char) => ("\n\t".includes(char) ? char : spelt(char)));
  const fence = backticksAround(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

/** `text` is ours. An address that is no web page's gives no link. */
export function link(text: string, url: string): string {
  return /^https?:/.test(url) && URL.canParse(url)
    ? `[${text}](${new URL(url).href.replaceAll("(", "%28").replaceAll(")", "%29")})`
    : text;
}
