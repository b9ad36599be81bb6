import { blanked, type SchemaStep } from "./sql.js";

const DOWN =
  /^[ \t]*(?:def (?:self\.)?down\b|.*\bfunction down\b|(?:module\.)?exports\.down\b|export const down\b|(?:public )?(?:async )?down ?[(:])/m;
/** What a migration does after it has looked at the database may or may not run. */
const CONDITIONAL = /^\s*(if|unless|revert|reversible)\b|\S (if|unless) |_exists\b|\bhas(Table|Column)\b/m;

const RAILS =
  /^\s*(create_table|drop_table|rename_table|change_table|add_column|remove_column|rename_column|change_column\w*|add_index)[ (]+(.*)/;
const OPENS =
  /(?:Schema::|\.)(create|createTable|table|alterTable|drop|dropTable|dropIfExists|dropTableIfExists|rename|renameTable)\((["'].*)/;
const IN_BLOCK = /(?:\$table->|\b(?:table|t|tbl)\.)(\w+)[ (]+(.*)/;
const COLUMN_TYPE =
  /^((unsigned)?(big|small|tiny|medium)?(integer|increments)|(long|medium)?text|string|char|boolean|date(time)?|time(stamp)?(tz)?|decimal|float|double|binary|jsonb?|uuid|enum?|bigint|foreignid|column|specifictype)$/i;

/** The names that an argument list starts with. */
function namesIn(list: string): string[] {
  const [start = ""] = /^(?:[\s,[\]]*(?::\w+|["'][\w.]+["']))*/.exec(list) ?? [];
  return start.toLowerCase().match(/[\w.]+/g) ?? [];
}

/** The steps of a Rails, Knex or Laravel migration, as far as they are calls with literal names on one line. */
export function readCalls(text: string): SchemaStep[] {
  const [code = ""] = text.replace(/\/\*[\s\S]*?\*\/|^[ \t]*(\/\/|#).*/gm, blanked).split(DOWN);
  const isConditional = CONDITIONAL.test(code);
  const steps: SchemaStep[] = [];
  let table = "";
  for (const [index, content] of code.split("\n").entries()) {
    const isGuarded = isConditional || /IfExists|force:/.test(content);
    const note = (act: SchemaStep["act"], kind: SchemaStep["kind"], name: string | undefined, to?: string) => {
      if (table && name && (act !== "rename" || to))
        steps.push({ act, kind, table, name, to, line: index + 1, isGuarded });
    };
    const [, call, list = ""] = RAILS.exec(content) ?? OPENS.exec(content) ?? [];
    if (call) {
      const [first = "", second, third] = namesIn(list);
      table = first;
      const act = /^create/.test(call)
        ? "add"
        : /^drop/.test(call)
          ? "drop"
          : /^rename(_?table)?$/i.test(call)
            ? "rename"
            : "use";
      note(act, "table", table, second);
      if (call === "add_column") note("add", "column", second);
      else if (call === "remove_column") note("drop", "column", second);
      else if (call === "rename_column") note("rename", "column", second, third);
      else if (/^change_column|add_index/.test(call)) note("use", "column", second);
    } else if (/Schema::|\.(create|alter)?table\(/i.test(content)) table = "";
    const [, method = "", rest = ""] = IN_BLOCK.exec(content) ?? [];
    const names = namesIn(rest);
    if (COLUMN_TYPE.test(method)) note(/\b(change|alter)\(\)/.test(rest) ? "use" : "add", "column", names[0]);
    else if (/^(dropColumns?|remove)$/.test(method)) for (const name of names) note("drop", "column", name);
    else if (/^rename(Column)?$/.test(method)) note("rename", "column", names[0], names[1]);
    else if (/^(index|unique|foreign|change)$/.test(method)) note("use", "column", names[0]);
  }
  return steps;
}
