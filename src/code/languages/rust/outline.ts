const MODULE = /\bmod\s+(?:r#)?(\w+)\s*;/g;
const PATH = /\bpath\s*=\s*"(?:[^"\n]{0,500}\/)?([^"/\n]{1,200}\.rs)"/g;
const IMPL = /\bimpl\b[^{]{0,1000}/g;
/** Up to the next line that starts an item. */
const ITEM_MACRO = /^[\w:]{1,200}!\s*[({[].*(?:\r?\n(?:[ \t].*)?){0,500}/gm;

export const typeNamesIn = (text: string): string[] => [...new Set(text.match(/\b[A-Z]\w*/g))];

/** The names in the headers of the impls in some text. */
export function implementedIn(text: string): string[] {
  return (text.match(IMPL) ?? []).flatMap((header) => header.match(/\w+/g) ?? []);
}

/** The modules that a file declares, and the types to which it may add members. */
export function* outline(text: string): Iterable<string> {
  for (const [, name] of text.matchAll(MODULE)) yield `mod ${name}`;
  for (const [, file] of text.matchAll(PATH)) yield `path ${file}`;
  for (const name of implementedIn(text)) yield `impl ${name}`;
  for (const name of (text.match(ITEM_MACRO) ?? []).flatMap(typeNamesIn)) yield `impl ${name}`;
}
