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

/** The values of the `merge` attribute, or of `merge.default`, that name git's own merge of lines. */
const BY_LINES = new Set(["set", "text", "union"]);

/** No file sets this attribute, so the last words of an answer are known. */
const UNUSED = END_MARK.slice(1);

/** Which files git merges line by line. */
export class MergeDrivers {
  readonly #cache = new BatchCache<Question, { driver: string }>({
    key: ({ attributes, path }) => `${attributes.id} ${path}`,
    compute: (questions) => isolating(questions, (batch) => this.#batch(batch)),
    sizeOf: () => 150,
    maxBytes: 2 * MEGABYTE,
  });

  constructor(private readonly shadow: Shadow) {}

  /** Those of `paths` for which it is certain. */
  async byLines(attributes: AttributeSet, paths: string[]): Promise<Set<string>> {
    const { config, customDefaultDriver } = this.shadow.inputs;
    const configured = config.find((setting) => setting.startsWith("merge.default="))?.split("=")[1];
    const fallback = customDefaultDriver ? "" : (configured ?? "text");
    const answers = await this.#cache.many(paths.map((path) => ({ attributes, path })));
    return new Set(
      paths.filter((_, index) => {
        const answer = answers[index];
        return answer && !failed(answer) && BY_LINES.has(answer.driver === "unspecified" ? fallback : answer.driver);
      }),
    );
  }

  /** Every batch has one set of attributes, since `byLines` takes one. */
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
