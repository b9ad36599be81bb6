import type { Evidence } from "../../model/finding.js";
import { type Child, h } from "../dom.js";

/** For each file, one column of quotations for each side. A break that spans files is one such pair. */
export function evidenceView(evidence: Evidence[], spansFiles: boolean): Child {
  const sideOf = ({ ref, sha }: Evidence) => `${ref} ${sha}`;
  const sides = [...new Set(evidence.map(sideOf))];
  const paths = [...new Set(evidence.map(({ path }) => path))];
  const groups = spansFiles ? [evidence] : paths.map((path) => evidence.filter((each) => each.path === path));
  return groups.map((group) =>
    h(
      "div",
      { class: "sides" },
      sides.map((side) => h("div", {}, group.filter((each) => sideOf(each) === side).map(quotation))),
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
      h("div", { class: "path" }, line > 0 ? `${path}:${line}` : path),
    ),
    h("pre", { tabindex: "0", class: line > 0 ? "" : "remark" }, line > 0 ? text.split("\n").map(numbered) : text),
  );
}
