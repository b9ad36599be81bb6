import { blanked, readSql, type SchemaStep } from "./sql.js";

const DOWN =
  /^[ \t]*(?:def (?:self\.)?down\b|.*\bfunction down\b|(?:module\.)?exports\.down\b|export const down\b|(?:public )?(?:async )?down ?[(:])|[,{] ?(?:async )?down ?[(:]/m;
/** What a migration does after it has looked at the database may or may not run. */
const CONDITIONAL =
  /^\s*(if|unless|revert|reversible)\b|\S (if|unless) |_exists\b|\bhas(Table|Column)\b|\b(try|catch|rescue|switch)\b/m;

const RAILS =
  /^\s*(create_table|drop_table|rename_table|change_table|add_column|remove_column|rename_column|change_column\w*|add_index|add_reference|add_belongs_to)[ (]+(.*)/;
/** Sequelize's calls take what those of Rails do, and are often spread over lines. */
const SEQUELIZE = /\bqueryInterface\s*\.((?:add|remove|rename|change)Column|(?:create|drop|rename)Table)\(([^{)]*)/;
/** A literal statement, as TypeORM generates them. */
const STATEMENT =
  /(?:\.(?:query|raw)\(|\bDB::statement\(|\bexecute[ (])\s*(["'`])((?:(?!\1)[^\\]|\\[\s\S])*)\1\s*(?:[,);]|$)/gm;
const ELSEWHERE = /(?:\.withSchema|Schema::connection)\(\s*["']?([^"')]*)/;
const OPENS =
  /(?:Schema::(?:connection\([^)]*\)->)?|\.)(create|createTable|table|alterTable|drop|dropTable|dropIfExists|dropTableIfExists|rename|renameTable)\((["'].*)/;
const IN_BLOCK = /(?:\$table->|\b(?:table|t|tbl)\.)(\w+)[ (]+(.*)/;
const COLUMN_TYPE =
  /^((unsigned)?(big|small|tiny|medium)?(integer|increments)|(long|medium)?text|string|char|boolean|date(time)?|time(stamp)?(tz)?|decimal|float|double|binary|jsonb?|uuid|enum?|bigint|foreignid|column|specifictype)$/i;

/** The names that an argument list starts with. */
function namesIn(list: string): string[] {
  const [start = ""] = /^(?:[\s,[\]]*(?::\w+|["'][\w.]+["']))*/.exec(list) ?? [];
  return start.toLowerCase().match(/[\w.]+/g) ?? [];
}

function statementsIn(code: string): SchemaStep[] {
  return [...code.matchAll(STATEMENT)].flatMap(({ 0: call, 2: sql = "", index }) => {
    if (/[$#]\{|\?\?|\$[a-z]/i.test(sql)) return [];
    const linesBefore = code.slice(0, index + call.indexOf(sql)).split("\n").length - 1;
    const steps = readSql(sql.replace(/\\(["'`])/g, "$1")) ?? [];
    return steps.map((step) => ({ ...step, line: step.line + linesBefore }));
  });
}

/** Puts each of Sequelize's calls on one line under its name in Rails, and keeps the count of lines. */
function asRails(code: string): string {
  return code.replace(new RegExp(`^.*${SEQUELIZE.source}`, "gm"), (whole, call: string, list: string) => {
    const name = call.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`);
    return `${name} ${list.replace(/\s+/g, " ")}${whole.replace(/[^\n]/g, "")}`;
  });
}

/** The steps of a Rails, Knex, Laravel, Sequelize or TypeORM migration, as far as its names are literals. */
export function readCalls(text: string): SchemaStep[] {
  const [code = ""] = text.replace(/\/\*[\s\S]*?\*\/|^[ \t]*(\/\/|#).*/gm, blanked).split(DOWN);
  const isConditional = CONDITIONAL.test(code);
  const steps: SchemaStep[] = [];
  let table = "";
  let schema = "";
  for (const [index, content] of asRails(code).split("\n").entries()) {
    const chosen = ELSEWHERE.exec(content)?.[1];
    if (chosen !== undefined) schema = chosen === "public" ? "" : `${chosen.toLowerCase()}.`;
    else if (/Schema::|\.schema\b/.test(content)) schema = "";
    const isGuarded = isConditional || /IfExists|force:/.test(content);
    const note = (act: SchemaStep["act"], kind: SchemaStep["kind"], name: string | undefined, to?: string) => {
      if (table && name && (act !== "rename" || to))
        steps.push({ act, kind, table, name, to, line: index + 1, isGuarded });
    };
    const [, call, list = ""] = RAILS.exec(content) ?? OPENS.exec(content) ?? [];
    if (call) {
      const [first = "", second, third] = namesIn(list);
      table = first && schema + first;
      const act = /^create/.test(call)
        ? "add"
        : /^drop/.test(call)
          ? "drop"
          : /^rename(_?table)?$/i.test(call)
            ? "rename"
            : "use";
      note(act, "table", table, second && schema + second);
      if (call === "add_column") note("add", "column", second);
      else if (/^add_(reference|belongs_to)/.test(call)) note("add", "column", second && `${second}_id`);
      else if (call === "remove_column") note("drop", "column", second);
      else if (call === "rename_column") note("rename", "column", second, third);
      else if (/^change_column|add_index/.test(call)) note("use", "column", second);
    } else if (/Schema::|\.(create|alter)?table\(/i.test(content)) table = "";
    const [, method = "", rest = ""] = IN_BLOCK.exec(content) ?? [];
    const names = namesIn(rest);
    if (COLUMN_TYPE.test(method)) note(/\b(change|alter)\(\)/.test(rest) ? "use" : "add", "column", names[0]);
    else if (/^(references|belongs_to)$/.test(method) && /^\s*:/.test(rest)) note("add", "column", `${names[0]}_id`);
    else if (/^(dropColumns?|remove)$/.test(method)) for (const name of names) note("drop", "column", name);
    else if (/^rename(Column)?$/.test(method)) note("rename", "column", names[0], names[1]);
    else if (/^(index|unique|foreign|change)$/.test(method)) note("use", "column", names[0]);
  }
  const statements = statementsIn(code).map((step) => ({ ...step, isGuarded: step.isGuarded || isConditional }));
  return [...steps, ...statements].sort((one, two) => one.line - two.line);
}
