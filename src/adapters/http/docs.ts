import { readFile } from "node:fs/promises";
import { Hono } from "hono";
import { apiDocument } from "./api.js";

/** The build copies the files there. The path holds from `src/http` and from `dist/http`. */
const ASSET_FOLDER = new URL("../../../dist/swagger-ui/", import.meta.url);
const ASSETS = { "swagger-ui.css": "text/css", "swagger-ui-bundle.js": "text/javascript" };

// Addresses are relative, for a proxy's prefix. Left to its default, `validatorUrl` sends the document's address to a public service.
const PAGE = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Deconflict API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
</head>
<body>
<div id="api"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script>
fetch("openapi.json").then((answer) => answer.json()).then((spec) => {
  spec.servers[0].url = new URL(".", location).href.slice(0, -1);
  SwaggerUIBundle({ spec, dom_id: "#api", validatorUrl: null });
});
</script>
</body>
</html>
`;

export const docs = new Hono()
  .get("/openapi.json", (c) => c.json(apiDocument()))
  .get("/docs", (c) => (new URL(c.req.url).pathname.endsWith("/") ? c.redirect("../docs") : c.html(PAGE)));

for (const [file, type] of Object.entries(ASSETS)) {
  const headers = { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "max-age=3600" };
  docs.get(`/docs/${file}`, async (c) => c.body(await readFile(new URL(file, ASSET_FOLDER)), 200, headers));
}
