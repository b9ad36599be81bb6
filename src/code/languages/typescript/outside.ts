import { EventEmitter } from "node:events";
import globals from "globals";

const words = (text: string) => text.trim().split(/\s+/);

/** Types that TypeScript's own libraries and the common `@types` packages declare, and that have no value. */
const TYPES = words(`
  Partial Required Readonly Record Pick Omit Exclude Extract NonNullable Parameters ConstructorParameters ReturnType
  InstanceType ThisType ThisParameterType OmitThisParameter Awaited NoInfer Uppercase Lowercase Capitalize Uncapitalize
  PromiseLike PromiseSettledResult ArrayLike ReadonlyArray ReadonlyMap ReadonlySet Iterable IterableIterator Generator
  IteratorResult AsyncIterable AsyncIterator AsyncIterableIterator AsyncGenerator PropertyKey PropertyDescriptor
  TemplateStringsArray RegExpMatchArray RegExpExecArray ArrayBufferLike ArrayBufferView BufferSource BufferEncoding
  ErrorOptions Disposable AsyncDisposable RequestInit RequestInfo ResponseInit HeadersInit BodyInit BlobPart EventInit
  EventListener EventListenerOptions AddEventListenerOptions FormDataEntryValue JsonWebKey CryptoKeyPair KeyUsage
  NodeListOf ParentNode ChildNode Transferable ImportMeta HTMLElementTagNameMap WindowEventMap JSX NodeJS
  HTMLElementEventMap RequestCredentials BinaryType AlgorithmIdentifier DOMHighResTimeStamp MediaStreamConstraints
`);
const RUNTIMES = words("arguments bigint Deno Bun");
const ENVIRONMENTS = ["builtin", "browser", "serviceworker", "node", "jest", "vitest", "mocha", "jasmine"] as const;

/** Properties of `window` that code means far less often than a variable of its own. */
const ACCIDENTAL = new Set(
  words("name event status length top parent open close closed stop find focus blur print scroll origin external"),
);

const GLOBALS = new Set(
  [...ENVIRONMENTS.flatMap((each) => Object.keys(globals[each])), ...TYPES, ...RUNTIMES].filter(
    (name) => !ACCIDENTAL.has(name),
  ),
);

export function isGlobal(name: string): boolean {
  return GLOBALS.has(name);
}

const COMPONENT = words("props state context refs updater setState forceUpdate isMounted replaceState getDOMNode");
const ERROR = words("name message stack cause captureStackTrace stackTraceLimit");
const membersOf = (type: { prototype: object }) => [type, type.prototype].flatMap(Object.getOwnPropertyNames);

const BASES: [RegExp, string[]][] = [
  [/^(?:react|preact|preact\/compat)\.(?:Pure)?Component$/, COMPONENT],
  [/^(?:node:)?events(?:\.EventEmitter)?$/, membersOf(EventEmitter)],
  [/^(?:Type|Range|Syntax)?Error$/, ERROR],
  [/^EventTarget$/, membersOf(EventTarget)],
  [/^Map$/, membersOf(Map)],
  [/^Set$/, membersOf(Set)],
  [/^Array$/, membersOf(Array)],
];

/** These take their members from a type argument, so any member may be there. */
const DERIVED = /^(?:Partial|Required|Pick|Omit|Record|Exclude|Extract|ReturnType|InstanceType|Awaited)$/;

export function outsideHas(type: string, member: string): boolean | undefined {
  if (member === "constructor" || DERIVED.test(type)) return true;
  const plain = type.replace(/\.(?:default|module\.exports)\b/g, "");
  return BASES.find(([pattern]) => pattern.test(plain))?.[1].includes(member);
}
