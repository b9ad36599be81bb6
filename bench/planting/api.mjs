const ROUTE =
  /\b(?:app|router|bp|api)\.(get|post|put|patch|delete|route)\(\s*["'](\/[^"']*\w[^"']*)["'](?:,\s*methods=[[(]["'](\w+))?/g;
const isTest = (path) => /(^|\/)(tests?|e2e)\/|[._]test\.|\.spec\./.test(path);

/** A prefix that the file gives its routes, or else the only one that the repository mounts anything at. */
function prefixOf(file, files) {
  const own = /(?:APIRouter|Blueprint)\([^)]*prefix=["']([^"']+)/.exec(file.text)?.[1];
  const mounts = new Set(
    files.flatMap(({ text }) => Array.from(text.matchAll(/\.use\(["'](\/\w+)["'],/g), ([, path]) => path)),
  );
  return own ?? (/\.py$/.test(file.path) || mounts.size !== 1 ? "" : [...mounts][0]);
}

const CLIENTS = [
  (method, url) => ({
    path: "planted/client.ts",
    text: `await fetch(\`${url.replaceAll("§", "$" + "{id}")}\`, { method: "${method.toUpperCase()}" });\n`,
  }),
  (method, url) => ({
    path: "planted/client.py",
    text: `import requests\n\nrequests.${method}(f"http://localhost:8000${url.replaceAll("§", "{id}")}", **options)\n`,
  }),
];

/** One side moves a real route, in the code and in every document. The other calls it where it was. */
function movedRoutes({ files }) {
  const servers = files.filter(({ path }) => /\.(py|[jt]s)$/.test(path) && !isTest(path));
  return servers.flatMap((file) =>
    Array.from(file.text.matchAll(ROUTE), ([, verb, route, listed = "get"]) =>
      CLIENTS.map((client) => () => {
        // Where a second server has the path too, moving one may break nothing.
        if (
          servers.some((other) => other !== file && [...other.text.matchAll(ROUTE)].some((match) => match[2] === route))
        )
          return undefined;
        const method = verb === "route" ? listed.toLowerCase() : verb;
        const url = (prefixOf(file, servers) + route).replace(/:\w+(?=\/|$)|\{[^}]*\}|<[^>]*>/g, "§");
        const spelt = [route, route.replace(/:path\}/g, "}")].map((text) => text.replace(/[^\w/]/g, "\\$&")).join("|");
        const written = new RegExp(`(?<=["' ])(?:${spelt})(?=["']|:\\n)`, "g");
        const holders = files.filter((other) => other === file || /openapi/.test(other.path));
        const a = holders.flatMap((other) =>
          Array.from(other.text.matchAll(written), ({ index }) => ({ file: other, from: index, text: "/moved/away" })),
        );
        const call = client(method, url);
        return { about: `${method} ${url} in ${file.path}`, usedIn: call.path, a, b: [call] };
      }),
    ),
  );
}

export const api = {
  reads: (path) => /\.(py|[jt]s)$|openapi[^/]*\.(json|ya?ml)$/.test(path),
  kinds: { moved_route: { rule: "api_contract", targets: movedRoutes } },
};
