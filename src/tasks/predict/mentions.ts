import type { FileIndex, IndexedFile } from "./file-index.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { fileNameOf } from "./words.js";

/** Something that a text names, and the files that it may mean. */
export interface Naming {
  kind: "file" | "new_file" | "folder" | "symbol";
  name: string;
  files: IndexedFile[];
}

const PATH = /[\p{L}\p{N}_@.+/[\]-]+/gu;
const URL = /\b[a-z]{2,10}:\/\/\S+/g;
const EXTENSION = /[^/.]\.[a-z][a-z\d]{0,9}$/;
const HOST = /^[^/]+\.(?:com|org|net|io|dev|in)\//;
/** Without a folder, only these endings tell a new file from a member such as `user.name`. */
const USUAL_EXTENSION = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|swift|vue|sql|sh|css|md|ya?ml|toml|json)$/;
const CREATING = /\b(?:add|create|new|write|into|in|to)\s+(?:\w+\s+){0,2}[`'"]?$/i;
const PRODUCT = /^(?:node|next|nuxt|vue|react|express|three|d3|chart)\.js$/i;

/** The files, folders and symbols that a text names, in its order. */
export function mentionsIn(whole: string, index: FileIndex): Naming[] {
  const text = whole.replace(URL, " ").replaceAll("\\", "/");
  const paths = [...text.matchAll(PATH)].flatMap(({ 0: token, index: at }) => {
    const isCall = text[at + token.length] === "(" && !token.endsWith("]");
    return (!isCall && pathMention(token, text.slice(Math.max(0, at - 40), at), index)) || [];
  });
  const symbols = [...text.matchAll(/\w{3,}/g)].flatMap(({ 0: name, index: at }): Naming[] => {
    const isCode = /[a-z\d][A-Z]|[A-Z]{2}[a-z]|[^_]_[^_]/.test(name) || /[`(]/.test(text[at + name.length] ?? "");
    const files = index.bySymbol.get(name);
    return isCode && isFew(files.length) ? [{ kind: "symbol", name, files: [...files] }] : [];
  });
  return [...paths, ...symbols];
}

const isFew = (count: number) => count > 0 && count <= PREDICTION_LIMITS.namesakes;

function pathMention(token: string, before: string, index: FileIndex): Naming | undefined {
  const bare = token.startsWith("[") ? token.slice(1).replace(/\]\.*$/, "") : token;
  const name = bare.replace(/^@?(?:\.?\/)?/, "").replace(/[./]{1,9}$/, "");
  // A plain word is no path, though a file or a folder may be called so.
  if (!/[./]/.test(bare.replace(/\.{1,9}$/, "")) && !/^[A-Z]{5,}$|^[A-Z][a-z]+file$/.test(name)) return undefined;
  const exact = index.files.get(name);
  if (exact) return { kind: "file", name, files: [exact] };
  const inside = index.byFolder.get(name);
  if (inside.length > 0) return { kind: "folder", name, files: [...inside] };
  const files = [...index.byName.get(fileNameOf(name))].filter(({ path }) =>
    [path, path.replace(/\.[^./]*$/, "")].some((each) => `/${each}`.endsWith(`/${name}`)),
  );
  const atRoot = files.filter(({ path }) => !path.includes("/"));
  if (atRoot.length === 1) return { kind: "file", name, files: atRoot };
  if (files.length > 0) return isFew(files.length) ? { kind: "file", name, files } : undefined;
  if (!EXTENSION.test(name) || HOST.test(name) || PRODUCT.test(fileNameOf(name))) return undefined;
  if (token.startsWith("/") || name.split("/").some((part) => ["", ".", ".."].includes(part))) return undefined;
  const isNew = name.includes("/") || (USUAL_EXTENSION.test(name) && CREATING.test(before));
  return isNew ? { kind: "new_file", name, files: [] } : undefined;
}
