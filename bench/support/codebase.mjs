import { commitCommand, fastImport, git, writeCommand } from "./git.mjs";
import { seededRandom } from "./random.mjs";
import { scratchDir } from "./scratch.mjs";

const MODULES_PER_PACKAGE = 24;
const BASE_COMMITS = 10;
const FILES_PER_CHANGE = 6;
const EPOCH = 1_700_000_000;

const packageOf = (n) => Math.floor(n / MODULES_PER_PACKAGE);

/** A module has a class, and functions that call those it imports. Its package's barrel exports its first function. */
const LANGUAGES = [
  {
    path: (n) => `web/area${packageOf(n)}/module${n}.ts`,
    barrelPath: (area) => `web/area${area}/index.ts`,
    barrelLine: (n) => `export * from "./module${n}.js";\n`,
    importLine: (n, direct) =>
      `import { step${n}_0 } from "../area${packageOf(n)}/${direct ? `module${n}` : "index"}.js";\n`,
    type: (n) => `
export class Store${n} {
  readonly #items = new Map<string, number>();

  put(key: string, value: number): number {
    this.#items.set(key, value);
    return this.size();
  }

  size(): number {
    return this.#items.size;
  }
}
`,
    routine: (name, n, callee, extra) => `
export function ${name}(key: string, limit: number${extra ? `, ${extra}: number` : ""}): number {
  const store = new Store${n}();
  for (let index = 0; index < limit; index++) {
    store.put(key + index, ${callee}(key, index));
  }
  return store.size();
}
`,
  },
  {
    path: (n) => `server/area${packageOf(n)}/module${n}.py`,
    barrelPath: (area) => `server/area${area}/__init__.py`,
    barrelLine: (n) => `from .module${n} import step${n}_0\n`,
    importLine: (n, direct) => `from server.area${packageOf(n)}${direct ? `.module${n}` : ""} import step${n}_0\n`,
    type: (n) => `

class Store${n}:
    def __init__(self):
        self.items = {}

    def put(self, key: str, value: int) -> int:
        self.items[key] = value
        return self.size()

    def size(self) -> int:
        return len(self.items)
`,
    routine: (name, n, callee, extra) => `

def ${name}(key: str, limit: int${extra ? `, ${extra}: int` : ""}) -> int:
    store = Store${n}()
    for index in range(limit):
        store.put(key + str(index), ${callee}(key, index))
    return store.size()
`,
  },
];

function modulesOf(language, count, below) {
  return Array.from({ length: count }, (_, n) => {
    // As in real projects, a few modules take a large share of the imports.
    const imported = new Set(Array.from({ length: 3 + below(8) }, () => below(count, 2)));
    const imports = [...imported].filter((other) => other !== n).map((other) => ({ other, direct: below(3) > 0 }));
    const routines = Array.from({ length: 4 + below(50, 2) }, (_, step) => ({
      name: `step${n}_${step}`,
      callee: `step${imports[below(imports.length)]?.other ?? n}_0`,
    }));
    return { language, n, imports, routines };
  });
}

function write({ language, n, imports, routines }) {
  const parts = [
    ...imports.map(({ other, direct }) => language.importLine(other, direct)),
    language.type(n),
    ...routines.map(({ name, callee, extra }) => language.routine(name, n, callee, extra)),
  ];
  return writeCommand(language.path(n), parts.join(""));
}

function barrels(language, count) {
  return Array.from({ length: packageOf(count - 1) + 1 }, (_, area) => {
    const members = Array.from({ length: MODULES_PER_PACKAGE }, (_, index) => area * MODULES_PER_PACKAGE + index);
    const lines = members.filter((n) => n < count).map(language.barrelLine);
    return writeCommand(language.barrelPath(area), lines.join(""));
  });
}

/** A new function that calls an import, and a new parameter for one that nothing calls. */
function worked(module, label) {
  const routines = module.routines.with(1, { ...module.routines[1], extra: label });
  return { ...module, routines: [...routines, { name: `${label}_${module.n}`, callee: routines[0].callee }] };
}

/**
 * Writes a bare repository of about `files` TypeScript and Python files that import each other. `main` has moved on since
 * the branches `ordinary` and `broken` forked. The second also has, in each language, a new call through a barrel to a
 * function that `main` gave another parameter; `broken` in the result lists the files of those calls.
 */
export function generateCodebase(files) {
  const below = seededRandom(3);
  const count = Math.round((files / LANGUAGES.length) * (MODULES_PER_PACKAGE / (MODULES_PER_PACKAGE + 1)));
  const byLanguage = LANGUAGES.map((language) => modulesOf(language, count, below));
  const untouched = byLanguage.flat();
  const initial = [...untouched.map(write), ...LANGUAGES.flatMap((language) => barrels(language, count))];
  const take = (module) => untouched.splice(untouched.indexOf(module), 1)[0];
  const change = (label) =>
    Array.from({ length: FILES_PER_CHANGE }, () => write(worked(take(untouched[below(untouched.length)]), label)));

  const isImported = (modules, n) => modules.some(({ imports }) => imports.some(({ other }) => other === n));
  const planted = byLanguage.map((modules) => {
    const callee = take(modules.findLast(({ n }) => !isImported(modules, n)));
    const caller = take(modules[0]);
    return {
      callee: { ...callee, routines: callee.routines.with(0, { ...callee.routines[0], extra: "planted" }) },
      caller: {
        ...caller,
        imports: [...caller.imports, { other: callee.n, direct: false }],
        routines: [...caller.routines, { name: "planted", callee: callee.routines[0].name }],
      },
    };
  });

  const topic = change("topic");
  const commits = [
    { branch: "main", mark: 1, changes: initial },
    ...Array.from({ length: BASE_COMMITS - 1 }, (_, index) => ({ branch: "main", changes: change(`landed${index}`) })),
    { branch: "main", changes: planted.map(({ callee }) => write(callee)) },
    { branch: "ordinary", from: ":1", changes: topic },
    { branch: "broken", from: ":1", changes: [...topic, ...planted.map(({ caller }) => write(caller))] },
  ];
  const path = scratchDir("codebase");
  git(path, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  fastImport(
    path,
    commits.map((commit, index) => commitCommand({ ...commit, time: EPOCH + index * 60 })),
  );
  const broken = planted.map(({ caller }) => caller.language.path(caller.n));
  return { path, files: initial.length, megabytes: initial.join("").length / 1e6, broken };
}
