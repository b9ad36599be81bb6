import { expect, test } from "vitest";
import { breaksOf } from "../../support/logical.js";

const empty = (paths: string) => Object.fromEntries(paths.split(" ").map((path) => [path, `# ${path}\n`]));

/** The first file is removed while `importer` is added. */
function afterRemoving(paths: string, importer: string, code: string, added = {}) {
  const [removed = ""] = paths.split(" ");
  return breaksOf({ base: empty(paths), a: { [removed]: null, ...added }, b: { [importer]: `${code}\n` } });
}

test.each([
  ["a relative import", "p/old.py p/__init__.py p/q/__init__.py", "p/q/new.py", "from ..old import *", "..old"],
  ["a submodule as a member", "p/old.py p/__init__.py", "p/new.py", "from . import old", "old"],
  ["a namespace package", "p/old.py p/other.py", "new.py", "import p.old as it", "p.old"],
  ["a src layout", "src/p/old.py src/p/__init__.py", "tests/new.py", "import p.old as it", "p.old"],
  ["a script's neighbour", "bin/old.py", "bin/new.py", "import old", "old"],
  ["another project", "a/src/p/old.py a/src/p/__init__.py a/setup.py", "b/new.py", "from p import old", "old"],
])("finds a module through %s", async (_title, paths, importer, code, symbol) => {
  expect(await afterRemoving(paths, importer, code)).toEqual([`high missing_symbol ${symbol}`]);
});

test.each([
  ["the standard library", "json.py", "new.py", "import json", {}],
  ["a library named like a sibling in a package", "p/redis.py p/__init__.py", "p/new.py", "import redis", {}],
  ["a library named like a project's folder", "celery/setup.py", "new.py", "import celery", {}],
  ["a module that became a package", "p/m.py p/__init__.py", "new.py", "import p.m", empty("p/m/__init__.py")],
  ["a module that is now compiled", "p/m.py p/__init__.py", "new.py", "import p.m", empty("p/m.pyx")],
  ["a module that is now generated", "p/m_pb2.py p/__init__.py", "new.py", "import p.m_pb2", {}],
  ["a package under an unknown root", "p/__init__.py", "new.py", "import p", empty("python/p/__init__.py")],
  ["a file that sets its own path", "m.py", "new.py", "import sys\nsys.path.append('x')\nimport m", empty("x/m.py")],
])("does not miss %s", async (_title, paths, importer, code, added) => {
  expect(await afterRemoving(paths, importer, code, added)).toEqual([]);
});
