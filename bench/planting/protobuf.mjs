import { posix } from "node:path";

const withoutComments = (text) => text.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, (comment) => comment.replace(/./g, " "));

/** The top-level blocks of one keyword, each with the offsets just inside its braces. */
function blocksOf(file, keyword) {
  const pattern = new RegExp(`^( *)(${keyword} +)(\\w+) *\\{ *\\n([\\s\\S]*?)^\\1\\}`, "gm");
  return Array.from(
    withoutComments(file.text).matchAll(pattern),
    ({ 0: all, 1: indent, 2: word, 3: name, 4: body, index }) => {
      const end = index + all.length - indent.length - 1;
      return {
        file,
        name,
        body,
        isNested: indent !== "",
        nameAt: index + indent.length + word.length,
        start: end - body.length,
        end,
      };
    },
  ).filter(({ body }) => body.includes(";") && !body.includes("allow_alias"));
}

/** One side writes at the top of a block, and the other at its foot. */
const atBothEnds =
  (keyword, top, foot) =>
  ({ files }) =>
    files
      .flatMap((file) => blocksOf(file, keyword))
      .map(({ file, name, body, start, end }) => {
        const free = Math.max(0, ...Array.from(body.matchAll(/= *(\d+)/g), ([, number]) => Number(number))) + 1;
        const [a, b] = [
          [{ file, from: start, text: `${top(free)}\n` }],
          [{ file, from: end, text: `${foot(free)}\n` }],
        ];
        return [() => ({ about: `${name} in ${file.path}`, usedIn: file.path, a, b })];
      });

/** A new file beside that of a real message imports it and uses the message. */
const usedElsewhere =
  (edit) =>
  ({ files }) =>
    files
      .flatMap((file) => blocksOf(file, "message"))
      .filter(({ isNested }) => !isNested)
      .map((block) => {
        const { file, name } = block;
        const importers = files.flatMap(({ text }) =>
          Array.from(text.matchAll(/^import "(.+)"/gm), ([, path]) => path),
        );
        const imported = importers.find((path) => `/${file.path}`.endsWith(`/${path}`)) ?? file.path;
        const path = posix.join(posix.dirname(file.path), "planted.proto");
        const head = `syntax = "proto3";\n${/^package .*/m.exec(file.text)?.[0] ?? ""}\nimport "${imported}";\n`;
        const b = [{ path, text: `${head}message Planted { ${name} value = 1; }\n` }];
        return [() => ({ about: `${name} in ${file.path}`, usedIn: path, a: edit(block, files, imported), b })];
      });

const renamed = ({ file, nameAt }) => [{ file, from: nameAt, text: "Renamed" }];

function moved({ file }, files, imported) {
  const mended = files.flatMap((each) => {
    const at = each.text.indexOf(`"${imported}"`);
    return at < 0 ? [] : { file: each, from: at + imported.length - ".proto".length + 1, text: "_moved" };
  });
  return [{ file, movedTo: file.path.replace(/\.proto$/, "_moved.proto") }, ...mended];
}

const field = (name) => (number) => `optional bool ${name} = ${number};`;

export const protobuf = {
  reads: (path) => path.endsWith(".proto"),
  kinds: {
    field_number: { rule: "number_clash", targets: atBothEnds("message", field("planted_a"), field("planted_b")) },
    reserved_number: {
      rule: "number_clash",
      targets: atBothEnds("message", (n) => `reserved ${n};`, field("planted")),
    },
    enum_number: {
      rule: "number_clash",
      targets: atBothEnds(
        "enum",
        (n) => `PLANTED_A = ${n};`,
        (n) => `PLANTED_B = ${n};`,
      ),
    },
    field_name: {
      rule: "duplicate_definition",
      targets: atBothEnds("message", field("planted"), (n) => field("planted")(n + 1)),
    },
    renamed_message: { rule: "api_contract", targets: usedElsewhere(renamed) },
    moved_file: { rule: "api_contract", targets: usedElsewhere(moved) },
  },
};
