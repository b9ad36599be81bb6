/** One thing that a migration does to the database. Names are in lower case. */
export interface SchemaStep {
  act: "add" | "drop" | "use" | "rename";
  kind: "table" | "column" | "index" | "constraint" | "type";
  /** The table that it is, or is in. An index that is dropped by name alone has none. */
  table: string;
  name: string;
  line: number;
  /** It does not fail when it finds its work done, as with `IF NOT EXISTS`. */
  isGuarded?: boolean;
  /** A new table's columns, where they are all written out. */
  columns?: string[];
  /** The new name. */
  to?: string;
}

type Note = (
  act: SchemaStep["act"],
  kind: SchemaStep["kind"],
  table: string,
  name: string,
  more?: Partial<SchemaStep>,
) => void;

const DOWN = /^[ \t]*(?:--|#)[ \t-]*(?:\+goose down|\+migrate down|migrate:down|!downs|\/\/ ?@undo|down[ \t]*\r?$)/im;
const UP = /^[ \t]*(?:--|#)[ \t-]*(?:\+goose up|\+migrate up|migrate:up|!ups)/im;
/** Comments, strings and bodies: by the standard, and then with the backslashes of MySQL. Quoted names are matched to be kept. */
const NOT_CODE = [/'[^']*'/, /'(?:[^'\\]|\\[\s\S])*'/].map(
  (string) =>
    new RegExp(`${/--.*|^#.*|\/\*[\s\S]*?\*\/|\$(\w*)\$[\s\S]*?\$\1\$|"[^"\n]*"/.source}|${string.source}`, "gm"),
);
const NO_NAME =
  /^(null|true|false|select|distinct|case|cast|not|constraint|index|rowid|current_\w+|local(time|timestamp))$|^\d|\./;
/** Statements in such a file may or may not run. */
const CONDITIONAL = /^\s*if\b|\bcreate\s+procedure\b|\bdelimiter\b/m;
const NOT_COLUMN =
  /^(constraint|primary|foreign|unique|check|exclude|fulltext|spatial|like|period for)\b|^(index|key|partition)\b ?([^ (]+ ?)?(using \w+ ?)?\((?!\d)/;

export const blanked = (text: string): string => text.replace(/[^\n]/g, " ");

/** The steps of the part that goes up. Statements of other kinds are passed over. Undefined when a string never ends. */
export function readSql(text: string): SchemaStep[] | undefined {
  const [down, up] = [text.search(DOWN), text.search(UP)];
  const forward = down < 0 ? text : up > down ? blanked(text.slice(0, up)) + text.slice(up) : text.slice(0, down);
  const split = forward.replaceAll("--> statement-breakpoint", ";");
  const bare = NOT_CODE.map((noise) =>
    split.replace(noise, (found) => (found.startsWith('"') ? found.replace(/[';]/g, "_") : blanked(found))),
  ).find((each) => !each.includes("'"));
  if (bare === undefined) return undefined;
  const code = bare
    .toLowerCase()
    .replace(/^[ \t]*go[ \t]*\r?$/gm, ";")
    .replace(/["`[]([^"`[\]\n]+)["`\]]/g, (_, name: string) => `${name.replace(/\W/g, "_")}\u00b7`)
    .replace(/\b(public|dbo|main)\u00b7?\./g, "");
  const isConditional = CONDITIONAL.test(code);
  const steps: SchemaStep[] = [];
  let line = 1;
  let database = "";
  for (const statement of code.split(";")) {
    const start = line + linesIn(statement.slice(0, statement.search(/\S|$/)));
    const plain = (name: string) => name.replaceAll("\u00b7", "");
    const placed = (table: string) => (table && !table.includes(".") ? database : "") + plain(table);
    const note: Note = (act, kind, table, name, { isGuarded, columns, to } = {}) => {
      const at = kind === "column" ? statement.search(new RegExp(`\\b${name.replace(/\W/g, "")}\\b`)) : -1;
      steps.push({
        act,
        kind,
        table: placed(table),
        name: kind === "table" ? placed(table) : plain(name),
        line: at < 0 ? start : line + linesIn(statement.slice(0, at)),
        isGuarded: isGuarded || isConditional,
        columns: columns?.map(plain),
        to: to && (kind === "table" ? placed(to) : plain(to)),
      });
    };
    const flat = statement.trim().replace(/\s+/g, " ");
    const chosen = /^(?:use|set (?:local )?search_path ?(?:to|=)) ?(\w+)/.exec(flat)?.[1];
    if (chosen) database = chosen === "public" ? "" : `${chosen}.`;
    else readStatement(flat, note);
    line += linesIn(statement);
  }
  return steps;
}

const linesIn = (text: string) => text.split("\n").length - 1;

/** `NAME` stands for a name. One that was quoted ends in a middle dot, so that it is never taken for a keyword. */
const pattern = (source: string, flags = "") => new RegExp(source.replaceAll("NAME", "([\\w.$\u00b7]+)"), flags);

const CREATE_TABLE = pattern("^create (or replace )?(?:unlogged |virtual )?table (if not exists )?NAME ?(.*)");
const CREATE_INDEX = pattern(
  "^create (?:\\w+ ){0,2}index (?:concurrently )?(if not exists )?(?:NAME )?on (?:only )?NAME[^(]*(.*)",
);
/** What takes a table's name, and may well be made more than once. */
const STAND_IN = pattern(
  "^(?:create (?:\\S+ ){0,3}(?:view|temp(?:orary)? table|foreign table) (?:if not exists )?|select .*? into (?:temp\\w* )?(?:table )?)NAME",
);
const CREATE_TYPE = pattern("^create type NAME");
const DROP = pattern(
  "^drop (table|index|type) (?:concurrently )?(if exists )?(.*?)(?: on NAME)?(?: cascade| restrict)?$",
);
const ALTER = pattern("^alter table (if exists )?(?:only )?NAME (.*)");
const RENAME_OTHER = pattern("^alter (index|type) (if exists )?NAME rename to NAME");
const RENAME_TABLE = pattern("^(?:rename table )?NAME to NAME");
const INSERT = pattern("^insert (?:or \\w+ |ignore )?into NAME ?(\\(.*)?");
const UPDATE = pattern("^update (?:only )?NAME set (.*)");
const COPIED = pattern(" select ([^()]*) from NAME$");
const REFERENCES = pattern("\\breferences NAME ?(\\([^)]*\\))?", "g");
const READ = pattern("(?<!distinct )\\b(?:from|join) NAME(?![\\w.$\u00b7]|\\)|\\()", "g");
const NAME = pattern("^NAME");
const ADD_NAMED = pattern("^add (constraint|(?:unique )?(?:index|key)) (if not exists )?NAME");
const DROP_PART = pattern("^drop (column |constraint |index |key |foreign key )?(if exists )?NAME");
const RENAME_PART = pattern("^rename (column |constraint |index |key )?NAME to NAME");
const RENAME_SELF = pattern("^rename (?:to |as )?NAME$");
const CHANGE = pattern("^change (?:column )?NAME NAME");
const MODIFY = pattern("^(?:alter|modify) (?:column )?NAME");

/** Splits at the commas outside brackets, up to the bracket that closes the list. */
function itemsOf(list: string): string[] {
  const items: string[] = [];
  let [depth, from, at] = [0, 0, 0];
  for (; at < list.length; at++) {
    if (list[at] === "(") depth++;
    else if (list[at] === ")" && --depth < 0) break;
    else if (list[at] === "," && depth === 0) {
      items.push(list.slice(from, at));
      from = at + 1;
    }
  }
  return [...items, list.slice(from, at)].map((item) => item.trim());
}

const namesOf = (items: string[]) => items.flatMap((item) => NAME.exec(item)?.[1] ?? []);

function readStatement(sql: string, note: Note): void {
  const on = (regex: RegExp, act: (groups: string[]) => void) => {
    const found = regex.exec(sql);
    if (found) act(found.slice(1));
  };
  const use = (table: string, list = "") => {
    note("use", "table", table, table);
    const items = itemsOf(list.slice(1)).filter((item) => !/^[^=]*\(/.test(item));
    for (const name of namesOf(items)) if (!NO_NAME.test(name)) note("use", "column", table, name);
  };
  on(CREATE_TABLE, ([replaces, guard, table = "", rest = ""]) => {
    const isListed = rest.startsWith("(") && !/\b(like|inherits|select)\b(?!\u00b7)/.test(rest);
    const columns = isListed ? namesOf(itemsOf(rest.slice(1)).filter(isColumn)) : undefined;
    note("add", "table", table, table, { isGuarded: !!(replaces || guard), columns });
  });
  on(CREATE_INDEX, ([guard, name, table = "", list]) => {
    use(table, list);
    note("add", "index", table, name ?? "", { isGuarded: !name || !!guard });
  });
  on(STAND_IN, ([table = ""]) => note("add", "table", table, table, { isGuarded: true }));
  on(CREATE_TYPE, ([name = ""]) => note("add", "type", "", name));
  on(DROP, ([kind, guard, names = "", table = ""]) => {
    for (const name of namesOf(itemsOf(names)))
      note("drop", kind as SchemaStep["kind"], kind === "table" ? name : table, name, { isGuarded: !!guard });
  });
  on(RENAME_OTHER, ([kind, guard, name = "", to]) =>
    note("rename", kind as SchemaStep["kind"], "", name, { to, isGuarded: !!guard }),
  );
  for (const item of sql.startsWith("rename table ") ? itemsOf(sql) : []) {
    const [, table, to] = RENAME_TABLE.exec(item) ?? [];
    if (table) note("rename", "table", table, table, { to });
  }
  on(ALTER, ([guard, table = "", rest = ""]) => {
    note("use", "table", table, table, { isGuarded: !!guard });
    for (const action of itemsOf(rest)) readAction(table, action, note, use);
  });
  on(INSERT, ([table = "", list]) => use(table, list));
  on(UPDATE, ([table = "", rest]) => use(table, `(${rest?.split(/ (?:from|where) /)[0]}`));
  if (sql.startsWith("insert ")) on(COPIED, ([list, table = ""]) => use(table, `(${list}`));
  if (/^(create|alter) /.test(sql)) for (const [, table = "", list] of sql.matchAll(REFERENCES)) use(table, list);
  if (/^(insert|update|delete|create (or replace )?(materialized )?view) /.test(sql) && !/\bwith\b/.test(sql))
    for (const [, table = ""] of sql.matchAll(READ)) use(table);
}

const isColumn = (item: string) => /^\w+\u00b7/.test(item) || !NOT_COLUMN.test(item);

function readAction(table: string, action: string, note: Note, use: (table: string, list?: string) => void): void {
  const kindOf = (word = "column") => (/^col/.test(word) ? "column" : /^(con|for)/.test(word) ? "constraint" : "index");
  const groups = (regex: RegExp) => regex.exec(action)?.slice(1) ?? [];
  const [explicit, guard, added] = groups(/^add ?(column )?(if not exists )?(.*)/);
  if (added !== undefined && (explicit || isColumn(added))) {
    for (const name of namesOf(added.startsWith("(") ? itemsOf(added.slice(1)) : [added]))
      note("add", "column", table, name, { isGuarded: !!guard });
  } else if (added !== undefined) {
    const [word, guarded, name] = groups(ADD_NAMED);
    note("add", kindOf(word ?? "constraint"), table, name ?? "", { isGuarded: !name || !!guarded });
    if (!/\b(check|exclude)\b/.test(added)) use(table, /\(.*/.exec(added)?.[0]);
  }
  const [word, guarded, dropped] = groups(DROP_PART);
  if (dropped && (word || !/^(primary|check|partition|default)$/.test(dropped)))
    note("drop", kindOf(word), table, dropped, { isGuarded: !!guarded });
  const [part, old, to] = action.startsWith("change ") ? [undefined, ...groups(CHANGE)] : groups(RENAME_PART);
  if (old) note(old === to ? "use" : "rename", kindOf(part), table, old, { to });
  const [renamed] = groups(RENAME_SELF);
  if (renamed) note("rename", "table", table, table, { to: renamed });
  const [modified] = groups(MODIFY);
  if (modified) note("use", "column", table, modified);
}
