import { writeFileSync } from "node:fs";
import { setUp } from "./setup.mjs";

setUp();
const { apiDocument } = await import("../dist/adapters/http/api.js");
writeFileSync(new URL("../openapi/openapi.json", import.meta.url), `${JSON.stringify(apiDocument(), null, 2)}\n`);
