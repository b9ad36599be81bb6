import { readFile } from "node:fs/promises";
import { type Context, Hono } from "hono";

/** The build puts the page there. The path holds from `src/` and from `dist/`. */
const FOLDER = new URL("../../../dist/dashboard/", import.meta.url);

const TYPES: Record<string, string> = {
  html: "text/html",
  js: "text/javascript",
  css: "text/css",
  svg: "image/svg+xml",
};

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
  // With this, even a mistake in the page's own code cannot turn text into markup.
  "require-trusted-types-for 'script'",
].join("; ");

async function serve(c: Context, file: string): Promise<Response> {
  const type = TYPES[/^[a-z-]+\.([a-z]+)$/.exec(file)?.[1] ?? ""];
  const content = type && (await readFile(new URL(file, FOLDER)).catch(() => undefined));
  if (!content) return c.notFound();
  return c.body(content, 200, {
    "Content-Type": `${type}; charset=utf-8`,
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
  });
}

export const dashboard = new Hono()
  .get("/", (c) => serve(c, "index.html"))
  .get("/dashboard/*", (c) => serve(c, c.req.path.slice("/dashboard/".length)));
