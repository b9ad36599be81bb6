import { expect, test } from "vitest";
import { breaksOf } from "../../support/logical.js";

const server = (path: string) => ({
  "server.js": `const express = require("express");\nconst app = express();\napp.get("${path}", show);\n`,
});

test.each([
  ["GITHUB_API_URL", 0],
  ["API_URL", 1],
])("a call below %s gives %i findings when our route moves", async (name, count) => {
  const b = { "client.ts": `await fetch(process.env.${name} + "/users/1");\n` };
  expect(await breaksOf({ base: server("/users/:id"), a: server("/people/:id"), b })).toHaveLength(count);
});
