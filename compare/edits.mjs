// The changes that agents make. Each takes the project's files as a map, and leaves it sound on its own.
import { pyFunction, tsFunction } from "./project.mjs";

const TYPESCRIPT = {
  library: "src/billing.ts",
  definitions: /^export function (\w+)\((.*)\):/gm,
  gap: "\n",
  define: tsFunction,
  newNames: ["discountFor", "refundFor"],
  parameter: (count) => `extra${count}: number`,
  caller: (name, args, tag, dice) => [
    `src/use${tag}.${dice.pick(["ts", "ts", "js"])}`,
    `import { ${name} } from "./billing";\n\nexport const total${tag} = ${name}(${args});\n`,
  ],
};

const PYTHON = {
  library: "worker/rates.py",
  definitions: /^def (\w+)\((.*)\):/gm,
  gap: "\n\n",
  define: pyFunction,
  newNames: ["discount_rate", "refund_rate"],
  parameter: (count) => `extra${count}`,
  caller: (name, args, tag) => [
    `worker/use${tag}.py`,
    `from worker.rates import ${name}\n\n\ndef total${tag}():\n    return ${name}(${args})\n`,
  ],
};

const SETTINGS = [
  ["config/app.json", (key, value) => `  "${key}": ${value},`, 1],
  ["deploy/values.yaml", (key, value) => `${key}: ${value}`, 0],
  ["worker/settings.py", (key, value) => `${key.toUpperCase()} = ${value}`, 0],
];

function change(files, path, edit) {
  if (files.has(path)) files.set(path, edit(files.get(path)));
}

function changeAll(files, edit) {
  for (const path of files.keys()) change(files, path, edit);
}

/** An edit of one function of one language's library, most often the first. */
const ofFunction = (edit) => (files, dice, tag) => {
  const language = dice.pick([TYPESCRIPT, PYTHON], 1.5);
  const found = dice.pick([...(files.get(language.library) ?? "").matchAll(language.definitions)], 2);
  if (found) edit({ files, dice, tag, language, name: found[1], arity: found[2].split(",").length });
};

const rename = ofFunction(({ files, tag, name }) =>
  changeAll(files, (text) => text.replaceAll(new RegExp(`\\b${name}\\b`, "g"), name.replace(/\d*$/, tag))),
);

const addParameter = ofFunction(({ files, language, name, arity }) => {
  const use = new RegExp(`(function |def )?\\b${name}\\(([^)]*)\\)`, "g");
  const widen = (_, keyword, list) => `${keyword ?? ""}${name}(${list}, ${keyword ? language.parameter(arity) : 1})`;
  changeAll(files, (text) => text.replaceAll(use, widen));
});

const addCaller = ofFunction(({ files, dice, tag, language, name, arity }) =>
  files.set(...language.caller(name, Array(arity).fill(7).join(", "), tag, dice)),
);

const removeFunction = ofFunction(({ files, language, name }) => {
  if ([...files].some(([path, text]) => path !== language.library && text.includes(name))) return;
  const definition = new RegExp(`^(export function|def) ${name}\\(.*\\n(.+\\n)*\\n*`, "m");
  change(files, language.library, (text) => text.replace(definition, ""));
});

const addFunction = ofFunction(({ files, dice, language: { library, define, newNames, gap } }) => {
  const name = dice.pick(newNames, 2);
  const added = define(name, 2 + dice.below(7));
  if (files.get(library).includes(name)) return;
  change(files, library, (text) => (dice.chance(50) ? text + gap + added : added + gap + text));
});

function changeNumber(files, dice) {
  const others = ["worker/rates.py", "docs/guide.md", "src/checkout.ts", "worker/jobs.py"];
  const path = dice.pick(["src/billing.ts", ...SETTINGS.map(([file]) => file), ...others], 2);
  change(files, path, (text) => {
    const found = dice.pick([...text.matchAll(/(?<= )\d+\b/g)], 2);
    return found ? text.slice(0, found.index) + dice.below(90) + text.slice(found.index + found[0].length) : text;
  });
}

function addSetting(files, dice) {
  const [path, lineOf, firstLine] = dice.pick(SETTINGS, 1.5);
  const key = dice.pick(["cache_ttl", "batch_size"], 2);
  change(files, path, (text) => {
    if (text.toLowerCase().includes(key)) return text;
    const at = firstLine + dice.pick([0, 2, 4]);
    return text
      .split("\n")
      .toSpliced(at, 0, lineOf(key, dice.pick([10, 20, 60])))
      .join("\n");
  });
}

function addMigration(files, _dice, tag) {
  const number = [...files.keys()].filter((path) => path.startsWith("migrations/")).length + 1;
  files.set(
    `migrations/${String(number).padStart(4, "0")}_note${tag}.sql`,
    `ALTER TABLE orders ADD note${tag} TEXT;\n`,
  );
}

function changeStore(files, dice, tag) {
  const method = (name) => `  ${name}(id: string): string {\n    return id;\n  }\n`;
  if (dice.chance(50)) {
    change(files, "src/store.ts", (text) => text.replace(/^}/m, `  find${tag}(id: string): string;\n}`));
    return changeAll(files, (text) => text.replace(/implements Store {\n/, `$&${method(`find${tag}`)}`));
  }
  const methods = (files.get("src/store.ts").match(/\w+(?=\(id)/g) ?? []).map(method).join("");
  const text = `import type { Store } from "./store";\n\nexport class Store${tag} implements Store {\n${methods}}\n`;
  files.set(`src/store${tag}.ts`, text);
}

function changeRoute(files, dice, tag) {
  const [route] = /\/api\/\w+/.exec(files.get("src/routes.ts"));
  if (dice.chance(50)) changeAll(files, (text) => text.replaceAll(`"${route}"`, `"/api/carts${tag}"`));
  else files.set(`web/page${tag}.ts`, `export const load${tag} = () => fetch("${route}");\n`);
}

function moveOrDelete(files, dice, tag) {
  const path = dice.pick(["docs/guide.md", "src/checkout.ts", "worker/jobs.py"]);
  if (files.has(path) && dice.chance(60)) files.set(path.replace(".", `${tag}.`), files.get(path));
  files.delete(path);
}

function reindent(files) {
  change(files, "src/billing.ts", (text) => text.replace(/^ +(?=const)/m, "$&  "));
}

export const EDITS = [
  [7, changeNumber],
  [6, addCaller],
  [3, rename],
  [3, addParameter],
  [3, addSetting],
  [2, addFunction],
  [2, changeStore],
  [2, changeRoute],
  [1, removeFunction],
  [1, addMigration],
  [1, moveOrDelete],
  [1, reindent],
];
