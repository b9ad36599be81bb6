import { expect, test } from "vitest";
import { analyse, breaksOf } from "../support/logical.js";

const SCHEMA = `type Query { user(id: ID, role: Role, where: Filter): User }
enum Role { ADMIN GUEST }
input Filter { text: String }
type User { name: String }
type Spare { id: ID }
`;
const EXTENSION = "extend type User { email: String }\n";
const base = {
  "server/schema.graphql": SCHEMA,
  "server/mail.graphqls": EXTENSION,
  "web/card.gql": "fragment Card on User { name }",
};
const QUERY = 'query { user(id: 1, role: GUEST, where: { text: "a" }) { email ...Card } }';
const page = (query: string) => ({ "web/page.ts": `export const query = gql\`\n${query}\n\${CARD}\`;\n` });
const edited = (from: string, to: string) => ({ "server/schema.graphql": SCHEMA.replace(from, to) });
const noEmail = { "server/mail.graphqls": EXTENSION.replace("email", "mail") };

test.each([
  ["User.email", noEmail],
  ["Query.user(id)", edited("id: ID,", "")],
  ["Role.GUEST", edited("GUEST", "")],
  ["Query.user(site)", edited("id: ID,", "id: ID, site: ID!,")],
  ["Filter.site", edited("text: String", "text: String site: ID!")],
  ["Card", { "web/card.gql": "fragment Badge on User { name }" }],
])("a new query breaks on %s", async (symbol, a) => {
  expect(await breaksOf({ base, a, b: page(QUERY) })).toEqual([`high api_contract ${symbol}`]);
});

test.each([
  ["an argument with a default", edited("id: ID,", "id: ID, site: ID! = 1,"), QUERY],
  [
    "a field that moved to another file",
    { ...edited("name:", "email: String name:"), "server/mail.graphqls": null },
    QUERY,
  ],
  ["a query to another API", noEmail, 'query { user(login: "a") { email } }'],
  ["a schema that is no longer committed", { "server/schema.graphql": null, "server/mail.graphqls": null }, QUERY],
])("%s is no break", async (_, a, query) => {
  expect(await breaksOf({ base, a, b: page(query) })).toEqual([]);
});

test("a schema file uses a type that was removed", async () => {
  const b = { "server/more.graphql": "extend type User { spare: [Spare!] }" };
  expect(await breaksOf({ base, a: edited("type Spare { id: ID }", ""), b })).toEqual(["high api_contract Spare"]);
});

test("a new type implements an interface that has grown", async () => {
  const node = (fields: string) => ({ "server/node.graphql": `interface Node { ${fields} }` });
  const b = { "server/tag.graphql": "type Tag implements Node { id: ID }" };
  expect(await breaksOf({ base: node("id: ID"), a: node("id: ID url: String"), b })).toEqual([
    "high api_contract Node.url",
  ]);
});

test("a type or a field is added in two files of one schema, but not of two", async () => {
  const added = "type Tag { id: ID }\nextend type User { tag: Tag }";
  const a = { "server/a.graphql": added };
  expect(await breaksOf({ base, a, b: { "server/tags/b.graphql": added } })).toEqual([
    "high duplicate_definition Tag",
    "high duplicate_definition User.tag",
  ]);
  const two = { ...base, "admin/schema.graphql": SCHEMA };
  expect(await breaksOf({ base: two, a, b: { "admin/b.graphql": added } })).toEqual([]);
});

test("a query belongs to the nearest of several schemas", async () => {
  const two = { ...base, "admin/schema.graphql": SCHEMA };
  const a = edited("name:", "title:");
  const query = "{ user { name } }";
  expect(await breaksOf({ base: two, a, b: { "admin/q.gql": query } })).toEqual([]);
  expect(await breaksOf({ base: two, a, b: { "server/q.gql": query } })).toEqual(["medium api_contract User.name"]);
});

test("a schema that does not parse is a gap, and removes nothing", async () => {
  const { findings, gaps } = await analyse({ base, a: { "server/mail.graphqls": "extend type {" }, b: page(QUERY) });
  expect(findings).toEqual([]);
  expect(gaps).toMatchObject([{ path: "server/mail.graphqls", cause: "unparsable" }]);
});

test.each([
  ["union Hit = User type Post { id: ID }", ["high api_contract Hit|Post"]],
  ["union Hit = User", ["high api_contract Post"]],
  ["interface Hit { id: ID } type Post implements Hit { id: ID }", []],
])("a query narrows a union that becomes `%s`", async (types, expected) => {
  const schema = (rest: string) => ({
    "schema.graphql": `type Query { hit: Hit } interface Node { id: ID } type User implements Node { id: ID } ${rest}`,
  });
  const b = page("{ hit { ... on Node { id } ... on Post { id } } }");
  expect(await breaksOf({ base: schema("union Hit = User | Post type Post { id: ID }"), a: schema(types), b })).toEqual(
    expected,
  );
});
