import { z } from "zod";
import { parseJson } from "../../../base/json.js";
import { plainText } from "../output.js";
import type { ReportEntry, ReportReader } from "./report.js";
import { decodeUri, type TreePaths } from "./tree-paths.js";

const Artifact = z.object({ uri: z.string().nullish(), uriBaseId: z.string().nullish(), index: z.int().nullish() });

const Rule = z.object({
  id: z.string().nullish(),
  defaultConfiguration: z.object({ level: z.string().nullish() }).nullish(),
});

const Run = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(Rule).nullish() }).nullish() }).nullish(),
  originalUriBaseIds: z.record(z.string(), Artifact).nullish(),
  artifacts: z.array(z.object({ location: Artifact.nullish() })).nullish(),
  // By the standard, a run without this list has not looked.
  results: z.array(z.unknown()),
});

const Log = z.object({ runs: z.array(Run).min(1) });

const Place = z.object({
  artifactLocation: Artifact.nullish(),
  region: z.object({ startLine: z.int().nullish() }).nullish(),
});

const Result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.int().nullish(),
  kind: z.string().nullish(),
  level: z.string().nullish(),
  message: z.object({ text: z.string().nullish(), id: z.string().nullish() }).nullish(),
  locations: z.array(z.object({ physicalLocation: Place.nullish() })).nullish(),
  suppressions: z.array(z.object({ status: z.string().nullish() })).nullish(),
});

/** Gives the errors. Where there are none, a command that failed has failed on its warnings. */
export const readSarif: ReportReader = async function* (text, paths, pace) {
  // On a command's output, other text may stand around the document.
  const start = Math.max(0, text.search(/(?<=^\ufeff?)[ \t]*\{\s*"/m));
  const json = parseJson(text.slice(start, text.lastIndexOf("}") + 1));
  if (!("value" in json)) throw new Error(`is ${json.problem}`);
  const log = Log.safeParse(json.value).data;
  if (!log) throw new Error("is not SARIF with the results of a run");

  const warnings: ReportEntry[] = [];
  let hasErrors = false;
  for (const run of log.runs) {
    const rules = run.tool?.driver?.rules ?? [];
    const rulesById = new Map(rules.map((rule) => [rule.id, rule]));
    for (const written of run.results) {
      await pace();
      const result = Result.safeParse(written).data;
      if (!result) throw new Error("has a result that is not SARIF");
      const isSuppressed = result.suppressions?.some(({ status }) => (status ?? "accepted") === "accepted");
      if (isSuppressed || (result.kind ?? "fail") !== "fail") continue;
      const rule = rules[result.ruleIndex ?? -1] ?? rulesById.get(result.ruleId);
      const level = result.level ?? rule?.defaultConfiguration?.level ?? "warning";
      const place = result.locations?.[0]?.physicalLocation;
      const said = plainText(result.message?.text ?? result.message?.id ?? "");
      const entry = {
        path: pathOf(place?.artifactLocation ?? {}, run, paths),
        line: place?.region?.startLine ?? 0,
        message: [result.ruleId ?? rule?.id, said].filter(Boolean).join(": "),
        cue: said.split("\n", 1)[0] ?? "",
      };
      hasErrors ||= level === "error";
      if (level === "error") yield entry;
      else if (level === "warning") warnings.push(entry);
    }
  }
  if (!hasErrors) yield* warnings;
};

function pathOf(artifact: z.infer<typeof Artifact>, run: z.infer<typeof Run>, paths: TreePaths): string {
  const { uri, uriBaseId } = artifact.uri ? artifact : (run.artifacts?.[artifact.index ?? -1]?.location ?? {});
  if (!uri) return "";
  const base = run.originalUriBaseIds?.[uriBaseId ?? ""]?.uri ?? "";
  const find = (each: string) => paths.find(each.startsWith("file:") ? each : decodeUri(each));
  return find(base + uri) || find(uri);
}
