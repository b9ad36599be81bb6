import { jsonText, render } from "../terminal.js";
import { answerLines, type LocalAnswer } from "../verdict-text.js";
import type { FormatName } from "./names.js";

const reportOf = async (answer: LocalAnswer) => (await import("./report.js")).reportOf(answer);

/** Each gives what goes to stdout. Those for CI load only when they are asked for. */
export const FORMATS: Record<FormatName, (answer: LocalAnswer) => Promise<string>> = {
  text: async (answer) => render(answerLines(answer)),
  json: async ({ verdict }) => jsonText(verdict),
  github: async (answer) => (await import("./github.js")).reportToGithub(await reportOf(answer)),
  sarif: async (answer) => jsonText((await import("./sarif.js")).sarifOf(await reportOf(answer))),
  markdown: async (answer) => (await import("./markdown.js")).markdownOf(await reportOf(answer)),
};
