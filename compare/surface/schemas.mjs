/**
 * A JSON schema as words: `a.b` is a field, `a.b!` a required one, `a[]:string` a type, `a=high` an enum value, and
 * `a@Name` a named schema. `path` is that of the schema itself.
 */
export function wordsOf(schema, path = "") {
  if (!schema || schema === true) return [];
  if (schema.$ref) return [`${path}@${schema.$ref.split("/").pop()}`];
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  const types = values || schema.properties || schema.items ? [] : [schema.type ?? []].flat();
  const variants = [...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.allOf ?? [])];
  const fields = Object.entries(schema.properties ?? {}).flatMap(([name, field]) =>
    fieldWords(`${path}.${name}`, field, schema.required?.includes(name)),
  );
  return [
    ...(values ?? []).map((value) => `${path}=${encodeURIComponent(value)}`),
    ...types.map((type) => `${path}:${type}`),
    ...variants.flatMap((variant) => wordsOf(variant, path)),
    ...fields,
    ...wordsOf(schema.items, `${path}[]`),
    ...wordsOf(schema.additionalProperties, `${path}.*`),
  ];
}

export function fieldWords(path, schema, required) {
  const words = wordsOf(schema, path);
  return [...(required ? [`${path}!`] : words.length > 0 ? [] : [path]), ...words];
}
