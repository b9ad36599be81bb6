import { describe, expect, it } from "vitest";
import { breaksOf } from "../../support/logical.js";

type Files = Record<string, string>;

const express = (routes: string) => `const express = require("express");\nconst app = express();\n${routes}\n`;
const hono = (routes: string) => `import { Hono } from "hono";\n${routes}\n`;
const fastapi = (code: string) => `from fastapi import FastAPI, Header, Query\napp = FastAPI()\n${code}\n`;
const server = (before: string, after: string, path = "server.js"): [Files, Files] => [
  { [path]: before },
  { [path]: after },
];
const script = (code: string): Files => ({ "web/client.ts": `${code}\n` });
const python = (code: string): Files => ({ "job.py": `import httpx, requests\n${code}\n` });
// In these examples `#{` stands for the start of a template's substitution.
const template = (code: string) => script(code.replaceAll("#{", "$" + "{"));

const renamed = server(express("app.get('/users/:id', show);"), express("app.get('/people/:id', show);"));
const callsUser = template("export const load = async (id) => await fetch(`/users/#{id}`);");
const mounted = (prefix: string) => express(`app.use('${prefix}', require('./users'));`);
const users =
  "const router = require('express').Router();\nrouter.route('/users').get(list).post(add);\nmodule.exports = router;\n";
const validated = (fields: string) =>
  hono(`const app = new Hono().basePath("/v1");\napp.post("/pets", zValidator("json", z.object({ ${fields} })), add);`);
const model = (fields: string) =>
  `from pydantic import BaseModel, Field\nclass Pet(BaseModel):\n    name: str\n${fields}\n`;
const pets = fastapi("from models import Pet\n@app.post('/pets')\ndef add(pet: Pet): pass");
const withModel = (fields: string): [Files, Files] => [
  { "main.py": pets, "models.py": model("") },
  { "models.py": model(fields) },
];
const search = (parameters: string) => fastapi(`@app.get('/search')\ndef find(${parameters}): pass`);
const searching = (parameters: string) => server(search(""), search(parameters), "main.py");
const flask = (methods: string) =>
  `from flask import Blueprint\nbp = Blueprint('a', __name__, url_prefix='/auth')\n@bp.route('/login', methods=(${methods},))\ndef login(): pass\n`;
const included = (prefix: string) =>
  fastapi(`from shop import orders\napp.include_router(orders.router, prefix='${prefix}')`);
const orders =
  "from fastapi import APIRouter\nrouter = APIRouter(prefix='/orders')\n@router.get('/{id}')\ndef one(id: int): pass\n";
const document = (required: string) => `openapi: 3.0.3
servers: [{url: "https://shop.example/v2"}]
paths:
  /carts:
    post:
      requestBody: {content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Cart"}]}}}}
components: {schemas: {Cart: {required: [${required}]}}}
`;
const swagger = (path: string) => JSON.stringify({ swagger: "2.0", basePath: "/v1", paths: { [path]: { get: {} } } });
const tightened = server(document("owner"), document("owner, currency"), "openapi.yaml");

const CASES: [title: string, change: [Files, Files], call: Files, found?: string][] = [
  ["a renamed path", renamed, callsUser, "high GET /users/:id"],
  [
    "a concatenated loopback URL",
    renamed,
    python("BASE = 'http://localhost:3000'\nrequests.get(BASE + '/users/' + str(1))"),
    "high GET /users/:id",
  ],
  ["an unknown base", renamed, python("def run(base):\n    httpx.get(f'{base}/users/7')"), "high GET /users/:id"],
  ["another host", renamed, script("fetch('https://other.example/users/1');")],
  [
    "a client of another host",
    renamed,
    python("with httpx.Client(base_url='https://other.example') as client:\n    client.get('/users/1')"),
  ],
  ["a call that never fitted", renamed, script("fetch('/users/1', { method: 'PUT' });")],
  ["a test's own app", renamed, { "a.test.js": express("app.get('/x', show);\nfetch('/users/1');") }],
  ["a renamed parameter", [renamed[0], { "server.js": express("app.get('/users/:key', show);") }], callsUser],
  ["a catch-all", [renamed[0], { "server.js": express("app.all('*', show);") }], callsUser],
  [
    "a route moved to another file",
    [renamed[0], { ...renamed[1], "more.js": express("app.get('/users/:id', show);") }],
    callsUser,
  ],
  [
    "a new prefix",
    [{ "server.js": mounted("/api"), "users.js": users }, { "server.js": mounted("/v2") }],
    script("const api = axios.create({ baseURL: '/api' });\napi.post('/users', {});"),
    "high POST /api/users",
  ],
  [
    "a zod field",
    server(validated("a: z.string()"), validated("a: z.string(), b: z.number().min(1)")),
    script("axios({ method: 'post', url: '/v1/pets', data: { a: 1 } });"),
    "high POST /v1/pets",
  ],
  [
    "an optional zod field",
    server(validated("a: z.string()"), validated("a: z.string(), b: z.number().optional()")),
    script("axios.post('/v1/pets', { a: 1 });"),
  ],
  [
    "a model's field",
    withModel("    age: int = Field(..., gt=0)"),
    script("fetch('/pets', { method: 'POST', body: JSON.stringify({ name }) });"),
    "high POST /pets",
  ],
  ["a field with a default", withModel("    age: int = Field(1)"), python("requests.post('/pets', json={'name': 1})")],
  ["a body that is spread", withModel("    age: int"), python("requests.post('/pets', json={'name': 1, **{}})")],
  [
    "a body that is added to",
    withModel("    age: int"),
    python("pet = {'name': 1}\npet['age'] = 2\nrequests.post('/pets', json=pet)"),
  ],
  [
    "a query parameter",
    searching("q: Annotated[str, Query()]"),
    script("fetch('/search?page=1');"),
    "high GET /search",
  ],
  ["a query parameter that is sent", searching("q: str"), script("fetch('/search?q=1');")],
  ["a header", searching("x_key: str = Header()"), python("requests.get('/search')"), "high GET /search"],
  [
    "a header that is sent",
    searching("x_key: str = Header()"),
    python("requests.get('/search', headers={'X-Key': 'k'})"),
  ],
  [
    "a blueprint's method",
    server(flask("'POST'"), flask("'PUT'"), "auth.py"),
    python("def test(client):\n    client.post('/auth/login')"),
    "high POST /auth/login",
  ],
  [
    "an included router",
    [{ "main.py": included("/a"), "shop/__init__.py": "", "shop/orders.py": orders }, { "main.py": included("/b") }],
    script("fetch('/a/orders/1');"),
    "high GET /a/orders/{id}",
  ],
  [
    "a document's schema",
    tightened,
    python("requests.post('https://shop.example/v2/carts', json={'owner': 1})"),
    "high POST /v2/carts",
  ],
  ["a Swagger path", server(swagger("/a"), swagger("/b"), "swagger.json"), script("fetch('/v1/a');"), "high GET /v1/a"],
  [
    "a document that no longer parses",
    [tightened[0], { "openapi.yaml": "openapi: 3.0.3\npaths: [" }],
    script("axios.post('/v2/carts', { owner });"),
  ],
  [
    "a route that a document still lists",
    [{ "swagger.json": swagger("/a"), "server.js": express("app.get('/v1/a', show);") }, { "server.js": express("") }],
    script("fetch('/v1/a');"),
    "medium GET /v1/a",
  ],
];

describe("api_contract", () => {
  it.each(CASES)("judges %s", async (_title, [base, a], b, found) => {
    expect(await breaksOf({ base, a, b })).toEqual(found ? [found.replace(" ", " api_contract ")] : []);
  });
});
