import type { Constants } from "../language.js";
import type { ConfigNode } from "../settings.js";

const MAX_LINE = 1000;

function literalOf(written: string, numberSuffix: RegExp | undefined): string {
  if (/^["']/.test(written)) return JSON.stringify(written.slice(1, -1));
  const plain = written.replaceAll("_", "");
  const digits = numberSuffix ? plain.replace(numberSuffix, "") : plain;
  return /^-?[\d.]+$/.test(digits) ? digits : plain;
}

/** The top-level constants of a source file whose values are literals. Read by line, so that no grammar is needed. */
export function parseConstants({ bare, line: pattern, numberSuffix }: Constants, text: string): ConfigNode[] {
  const entries = bare(text)
    .split("\n")
    .flatMap((content, index): [string, ConfigNode][] => {
      const [, name, value] = (content.length <= MAX_LINE && pattern.exec(content)) || [];
      return name && value ? [[name, { kind: "scalar", line: index + 1, value: literalOf(value, numberSuffix) }]] : [];
    });
  return [{ kind: "map", line: 1, entries }];
}
