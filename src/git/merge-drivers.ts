import { BatchCache, isolating, MEGABYTE } from "../base/batch.js";
import { failed } from "../model/errors.js";
import type { AttributeSet } from "./attributes.js";
import { Cursor, encodePath } from "./bytes.js";
import { outputOf } from "./failure.js";
import { END_MARK, type Shadow } from "./shadow.js";

interface Question {
  attributes: AttributeSet;
  path: string;
}

/** No file sets this attribute, so the last words of an answer are known. */
const UNUSED = END_MARK.slice(1);

/** How git merges each file. */
export class MergeDrivers {
  readonly #cache = new BatchCache<Question, { driver: string }>({
    key: ({ attributes, path }) => `${attributes.id} ${path}`,
    compute: (questions) => isolating(questions, (batch) => this.#batch(batch)),
    sizeOf: () => 150,
    maxBytes: 2 * MEGABYTE,
  });

  constructor(private readonly shadow: Shadow) {}

  /** The driver of each path: `text`, `binary`, `union` or a program's name. Undefined where git could not tell. */
  async of(attributes: AttributeSet, paths: string[]): Promise<(string | undefined)[]> {
    const { config, customDefaultDriver } = this.shadow.inputs;
    const configured = config.find((setting) => setting.startsWith("merge.default="))?.split("=")[1];
    const meanings = new Map([
      ["unspecified", customDefaultDriver || (configured ?? "text")],
      ["set", "text"],
      ["unset", "binary"],
    ]);
    const answers = await this.#cache.many(paths.map((path) => ({ attributes, path })));
    return answers.map((answer) => (failed(answer) ? undefined : (meanings.get(answer.driver) ?? answer.driver)));
  }

  /** Those of `paths` that git is certain to merge line by line. */
  async byLines(attributes: AttributeSet, paths: string[]): Promise<Set<string>> {
    const drivers = await this.of(attributes, paths);
    return new Set(paths.filter((_, index) => drivers[index] === "text" || drivers[index] === "union"));
  }

  /** Every batch has one set of attributes, since `of` takes one. */
  async #batch(questions: Question[]): Promise<{ driver: string }[]> {
    const result = await this.shadow.git(["check-attr", "--stdin", "-z", "merge", UNUSED], {
      input: encodePath([...questions.map(({ path }) => path), END_MARK, ""].join("\0")),
      answerEnd: `${END_MARK}\0${UNUSED}\0unspecified\0`,
      attributesDir: questions[0]?.attributes.dir,
    });
    const cursor = new Cursor(outputOf(result));
    return questions.map(() => {
      // A path, a name and a value for each of the two attributes.
      const [, , driver = ""] = Array.from({ length: 6 }, () => cursor.until("\0"));
      return { driver };
    });
  }
}
