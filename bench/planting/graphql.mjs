import { posix } from "node:path";

const withoutProse = (text) => text.replace(/"""[\s\S]*?"""|#.*/g, (prose) => prose.replace(/./g, " "));

/** The object types of the schema files, each with its fields that take one line and no arguments. */
function typesOf({ files }) {
  return files.flatMap((file) =>
    Array.from(
      withoutProse(file.text).matchAll(/^type (\w+)[^{}]*\{\n([\s\S]*?)^\}/gm),
      ({ 0: all, 1: name, 2: body, index }) => {
        const end = index + all.length - 1;
        const start = end - body.length;
        const flat = body.replace(/\([^)]*\)/g, (list) => list.replace(/./g, "-"));
        const fields = Array.from(flat.matchAll(/^(\s+)(\w+): \[?(\w+)/gm), (found) => {
          return { name: found[2], type: found[3], end: start + found.index + found[1].length + found[2].length };
        });
        return { file, name, nameAt: index + "type ".length, start, end, fields };
      },
    ),
  );
}

const beside = ({ path }, name) => posix.join(posix.dirname(path), name);

/** One side writes `text` after the name of a real field, and the other selects that field in a new template. */
const selected = (text) => (corpus) =>
  typesOf(corpus).map(({ file, name, fields }) =>
    fields.map((field) => () => {
      const inner = new RegExp(`^(type|interface|union) ${field.type}\\b`, "m");
      const selection = corpus.files.some((each) => inner.test(each.text)) ? " { __typename }" : "";
      const path = beside(file, "planted.ts");
      const source = `export const planted = gql\`fragment Planted on ${name} { ${field.name}${selection} }\`;\n`;
      return {
        about: `${name}.${field.name}`,
        usedIn: path,
        a: [{ file, from: field.end, text }],
        b: [{ path, text: source }],
      };
    }),
  );

const renamedType = (corpus) =>
  typesOf(corpus)
    .filter(({ name }) => !/^(Query|Mutation|Subscription)$/.test(name))
    .map(({ file, name, nameAt }) => {
      const path = beside(file, "planted.graphql");
      const uses = corpus.files.flatMap((each) =>
        Array.from(each.text.matchAll(new RegExp(`\\b${name}\\b`, "g")), ({ index }) => ({
          file: each,
          from: index,
          text: "Renamed",
        })),
      );
      const b = [{ path, text: `type Planted { value: ${name} }\n` }];
      return [() => ({ about: `${name} at offset ${nameAt} of ${file.path}`, usedIn: path, a: uses, b })];
    });

const fieldTwice = (corpus) =>
  typesOf(corpus).map(({ file, name, start, end }) => {
    const [a, b] = [start, end].map((from) => [{ file, from, text: "  planted: Int\n" }]);
    return [() => ({ about: `${name} in ${file.path}`, usedIn: file.path, a, b })];
  });

export const graphql = {
  reads: (path) => /\.(graphqls?|gql)$/.test(path),
  kinds: {
    renamed_field: { rule: "api_contract", targets: selected("Renamed") },
    required_argument: { rule: "api_contract", targets: selected("(planted: Int!)") },
    renamed_type: { rule: "api_contract", targets: renamedType },
    field_twice: { rule: "duplicate_definition", targets: fieldTwice },
  },
};
