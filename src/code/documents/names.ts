/** A file of a document that is known by its number. */
export interface NumberedDocument {
  path: string;
  folder: string;
  /** The name that holds the number: the file's own, or that of the document's folder. */
  entry: string;
  /** The letters before the number. */
  series: string;
  number: number;
  written: string;
  title: string;
  language: string;
  /** Its folder or its letters say that it is one of a series. Otherwise only its four digits do. */
  isDeclared: boolean;
}

const PROSE = /\.(md|mdx|markdown|rst|adoc|asciidoc|txt|org|tex|typ)$/i;
const NAME = /^(?:([a-z]{1,12})[-_ ]?)?(\d{1,5})(?:[-_ .]+(\D.*|\d+[a-z].*))?$/i;
const SERIES =
  /(^|[/_. -])(adrs?|rfcs?|rfds?|[kpjs]eps?|decisions?|decision-?(records|log)|proposals?|specs?|enhancements|designs?)([/_. -]|$)/i;
/** Fragments go by the number of an issue, and posts by a date. */
const NO_SERIES =
  /(^|[/_.-])(change(log|set)?s?|news(fragments)?|release-?notes|unreleased|blog|posts|meetings?|minutes|testdata|fixtures|node_modules|vendor)([/_.-]|$)/i;
const LANGUAGE = /(?:\.([a-z]{2}(?:[-_][a-z]{2,4})?)|[-_](zh|ja|ko|ru|fr|de|es|pt|cn)(?:[-_][a-z]{2,4})?)$/;

export function documentOf(path: string): NumberedDocument | undefined {
  if (!PROSE.test(path)) return undefined;
  const parts = path.split("/");
  for (const [at, entry] of parts.entries()) {
    const isFile = at === parts.length - 1;
    const [, letters = "", written, rest = ""] = NAME.exec(isFile ? entry.replace(PROSE, "") : entry) ?? [];
    if (!written || letters.toLowerCase() === "v" || (!isFile && !rest && !letters)) continue;
    const folder = parts.slice(0, at).join("/");
    const number = Number(written);
    const isNamed = SERIES.test(letters);
    // Short numbers that merely order the pages of a guide may repeat.
    const isInSeries = SERIES.test(parts.slice(Math.max(0, at - 2), at).join("/")) && (!letters || written.length > 2);
    const isYear = number >= 1990 && number < 2100 && !isNamed;
    if (!isNamed && !isInSeries && !(isFile && !letters && written.length === 4 && /\.md$/.test(entry))) continue;
    // Zeros and nines stand in for a number that is given on acceptance.
    if (isYear || number === 0 || /^9{3,}$/.test(written) || NO_SERIES.test(folder)) return undefined;
    const words = rest.toLowerCase();
    const [mark = "", dotted, dashed] = (isFile && LANGUAGE.exec(words)) || [];
    const title = words.slice(0, words.length - mark.length).replace(/[\s_.-]+/g, "-");
    const language = (dotted ?? dashed ?? "").replace(/^en.*/, "");
    return {
      path,
      folder,
      entry,
      series: letters.toLowerCase(),
      number,
      written,
      title,
      language,
      isDeclared: isNamed || isInSeries,
    };
  }
  return undefined;
}
