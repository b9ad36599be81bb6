import type { Evidence } from "../../model/finding.js";
import { type Child, h } from "../dom.js";

/** One column for each side. */
export function evidenceView(evidence: Evidence[], spansFiles: boolean): Child {
  const sideOf = ({ ref, sha }: Evidence) => `${ref} ${sha}`;
  const sides = [...new Set(evidence.map(sideOf))];
  // Other rules quote in pairs, which stand side by side so that the eye can compare them.
  const pairs = evidence.flatMap((_, index) => (index % 2 === 0 ? [evidence.slice(index, index + 2)] : []));
  const columns = sides.map((side) => evidence.filter((each) => sideOf(each) === side));
  const rows = spansFiles ? [columns] : pairs.map((pair) => pair.map((each) => [each]));
  return rows.map((row) =>
    h(
      "div",
      { class: "sides" },
      row.map((cell) => h("div", {}, cell.map(quotation))),
    ),
  );
}

function quotation({ ref, sha, path, line, text }: Evidence): Child {
  const numbered = (row: string, index: number) =>
    h("span", { class: "line", "data-number": String(line + index) }, `${row}\n`);
  return h(
    "figure",
    {},
    h(
      "figcaption",
      {},
      h("strong", {}, ref),
      sha && h("span", { class: "quiet" }, ` ${sha.slice(0, 8)}`),
      h("div", { class: "path" }, line > 0 ? `${path}:${line}` : path || "the verifier's output"),
    ),
    h("pre", { tabindex: "0", class: line > 0 ? "" : "remark" }, line > 0 ? text.split("\n").map(numbered) : text),
  );
}
