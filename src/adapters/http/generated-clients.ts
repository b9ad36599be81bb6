// Ways to say the same thing in the document, so that a generated client gets the types that its user expects.

interface Property {
  default?: unknown;
  description?: string;
}

/** openapi-typescript requires each field of a named schema that has a `default`, even in a request. */
export function withDefaultsInWords<D extends { components?: { schemas?: Record<string, object> } }>(document: D): D {
  for (const schema of Object.values(document.components?.schemas ?? {})) {
    const { properties = {} } = schema as { properties?: Record<string, Property> };
    for (const [name, { default: value, ...property }] of Object.entries(properties)) {
      if (value === undefined) continue;
      const description = [property.description, `\`${JSON.stringify(value)}\` by default`].filter(Boolean).join("; ");
      properties[name] = { ...property, description };
    }
  }
  return document;
}

/**
 * Text that a route gives on request in place of JSON. openapi-fetch types what it parses as the union of all media
 * types, though it can parse only JSON. A validator skips `properties` for a string, so every string fits this schema.
 * To TypeScript no string has such a `length`, so the type drops out of the union. `parseAs: "text"` still gives a string.
 */
export function textBesideJson(description: string) {
  const onlyForObjects = { properties: { length: { type: "null" as const } }, required: ["length"] };
  return { description, allOf: [{ type: "string" as const }, onlyForObjects] };
}
