// Type breaks for hono. One side makes a `change` and updates every use that it can see; the other adds a `use`.
// An edit is `[pattern, replacement]` for all TypeScript files, or `[pattern, replacement, path]` for some.

const word = (name) => new RegExp(`\\b${name}\\b`, "g");

/** The old function lives on under another name, for its old callers, and `signature` takes its place. */
const redefined = (kind, module, name, signature, use) => ({
  kind,
  module,
  name,
  use,
  change: [
    [word(name), `${name}Raw`],
    [/$/, `\nexport const ${name} = ${signature.replace("OLD", `${name}Raw`)}\n`, `src/${module}.ts`],
  ],
});

const edited = (kind, module, name, use, ...change) => ({ kind, module, name, use, change });

const renamed = (kind, module, name, use, from, to) => edited(kind, module, name, use, [word(from), to]);

const inFile = (kind, module, name, use, ...edits) =>
  edited(kind, module, name, use, ...edits.map(([from, to, path = `src/${module}.ts`]) => [from, to, path]));

const ASYNC = "function made async";
const RETURN = "return type changed";
const NULLABLE = "result may be missing";
const PARAMETER = "parameter type changed";
const REQUIRED = "required parameter added";
const OBJECT = "parameters made an object";
const OPTION = "option renamed";
const FIELD = "required field in an argument";
const MEMBER = "member renamed";
const UNION = "union changed";
const ACCESS = "member made private or read-only";
const CALLBACK = "callback type changed";

// biome-ignore format: a table
export const PLANTS = [
  redefined(ASYNC, "utils/url", "getQueryStrings", "async (url: string) => OLD(url)", "getQueryStrings('/a?b').slice(1)"),
  redefined(ASYNC, "utils/mime", "getMimeType", "async (name: string) => OLD(name)", "new Headers({ accept: getMimeType('a.css') ?? '' })"),
  redefined(ASYNC, "utils/accept", "parseAccept", "async (header: string) => OLD(header)", "parseAccept('a/b').map((each) => each.q)"),
  redefined(ASYNC, "utils/ipaddr", "isIPv4MappedIPv6", "async (ip: bigint) => OLD(ip)", "(): boolean => isIPv4MappedIPv6(1n)"),

  redefined(RETURN, "utils/url", "splitRoutingPath", "(path: string) => new Set(OLD(path))", "splitRoutingPath('/a/b').join('.')"),
  redefined(RETURN, "utils/ipaddr", "convertIPv4ToBinary", "(ip: string) => Number(OLD(ip))", "convertIPv4ToBinary('1.1.1.1') >> 8n"),
  redefined(RETURN, "utils/encode", "decodeBase64Url", "(text: string) => ({ bytes: OLD(text) })", "decodeBase64Url('YQ').length"),
  redefined(RETURN, "utils/crypto", "sha1", "async (text: string) => ({ hex: await OLD(text) })", "async () => (await sha1('a'))?.toUpperCase()"),

  redefined(NULLABLE, "utils/ipaddr", "expandIPv6", "(ip: string) => (ip ? OLD(ip) : undefined)", "expandIPv6('::1').split(':')"),
  redefined(NULLABLE, "utils/buffer", "bufferToString", "(data: ArrayBuffer) => OLD(data) || null", "(data: ArrayBuffer): string => bufferToString(data)"),
  redefined(NULLABLE, "utils/url", "getPathNoStrict", "(request: Request) => OLD(request) || undefined", "(request: Request) => encodeURI(getPathNoStrict(request))"),
  redefined(NULLABLE, "jsx/utils", "normalizeIntrinsicElementKey", "(key: string) => (key ? OLD(key) : null)", "normalizeIntrinsicElementKey('a').length"),

  redefined(PARAMETER, "utils/url", "checkOptionalParameter", "(url: URL) => OLD(url.pathname)", "checkOptionalParameter('/a/:b?')"),
  redefined(PARAMETER, "utils/mime", "getExtension", "(types: string[]) => OLD(types[0])", "getExtension('text/css')"),
  redefined(PARAMETER, "utils/ipaddr", "convertIPv4BinaryToString", "(ip: number) => OLD(BigInt(ip))", "convertIPv4BinaryToString(1n)"),
  redefined(PARAMETER, "middleware/language/language", "parseAcceptLanguage", "(all: Headers) => OLD(all.get('a') ?? '')", "parseAcceptLanguage('en')"),

  redefined(REQUIRED, "utils/crypto", "md5", "(text: string, salt: string) => OLD(salt + text)", "['a'].map((text) => md5(text))"),
  redefined(REQUIRED, "utils/color", "getColorEnabledAsync", "async (wanted: boolean) => wanted && OLD()", "getColorEnabledAsync()"),
  redefined(REQUIRED, "utils/ipaddr", "distinctRemoteAddr", "(ip: string, trim: boolean) => OLD(trim ? ip.trim() : ip)", "distinctRemoteAddr('::1')"),
  redefined(REQUIRED, "jsx/utils", "isValidAttributeName", "(name: string, lax: boolean) => lax || OLD(name)", "(): ((name: string) => boolean) => isValidAttributeName"),

  redefined(OBJECT, "utils/url", "getQueryParams", "(of: { url: string; key?: string }) => OLD(of.url, of.key)", "getQueryParams('/a?b=1')"),
  redefined(OBJECT, "utils/url", "getPattern", "(of: { label: string; next?: string }) => OLD(of.label, of.next)", "getPattern(':id')"),
  redefined(OBJECT, "utils/cookie", "parseSigned", "(of: { text: string; key: string }) => OLD(of.text, of.key)", "parseSigned('a=b', 'key')"),
  redefined(OBJECT, "utils/ipaddr", "convertIPv6ToBinary", "(of: { address: string }) => OLD(of.address)", "convertIPv6ToBinary('::1')"),

  renamed(OPTION, "middleware/body-limit/index", "bodyLimit", "bodyLimit({ maxSize: 10 })", "maxSize", "maxBytes"),
  renamed(OPTION, "middleware/cors/index", "cors", "cors({ origin: '*', exposeHeaders: ['a'] })", "exposeHeaders", "exposed"),
  renamed(OPTION, "middleware/request-id/request-id", "requestId", "requestId({ limitLength: 10 })", "limitLength", "maxLength"),
  renamed(OPTION, "middleware/timing/timing", "timing", "timing({ totalDescription: 'All' })", "totalDescription", "label"),

  inFile(FIELD, "middleware/body-limit/index", "bodyLimit", "bodyLimit({ maxSize: 10 })",
    ["  maxSize: number\n", "  maxSize: number\n  unit: string\n"], [/bodyLimit\(\{/g, "bodyLimit({ unit: 'B',", ""]),
  inFile(FIELD, "helper/streaming/sse", "SSEStreamingApi", "(api: SSEStreamingApi) => api.writeSSE({ data: 'a' })",
    ["  event?: string\n", "  event?: string\n  topic: string\n"], [/writeSSE\(\{/g, "writeSSE({ topic: 'a',", ""]),
  inFile(FIELD, "helper/accepts/accepts", "defaultMatch", "defaultMatch([], { header: 'Accept', supports: [], default: 'a' })",
    ["  supports: string[]\n", "  supports: string[]\n  exact: boolean\n"], [/supports: (?=\[|SUPPORTED)/g, "exact: true, supports: ", "src/helper/accepts/"]),
  inFile(FIELD, "utils/filepath", "getFilePath", "getFilePath({ filename: 'a' })",
    ["  filename: string\n", "  filename: string\n  hidden: boolean\n"], [/(getFilePath\w*)\(\{/g, "$1({ hidden: true,", ""]),

  renamed(MEMBER, "utils/stream", "StreamingApi", "(api: StreamingApi) => api.writeln('a')", "writeln", "writeLine"),
  renamed(MEMBER, "http-exception", "HTTPException", "[new HTTPException(400)].map((each) => each.getResponse())", "getResponse", "toResponse"),
  renamed(MEMBER, "hono", "Hono", "new Hono().get('/', (c) => c.json(c.req.queries()))", "queries", "allQueries"),
  renamed(MEMBER, "helper/conninfo/types", "ConnInfo", "(info: ConnInfo) => info.remote.addressType", "addressType", "family"),

  inFile(UNION, "helper/conninfo/types", "NetAddrInfo", "(): NetAddrInfo => ({ transport: 'udp' })", ["'tcp' | 'udp'", "'tcp' | 'quic'"]),
  inFile(UNION, "middleware/language/language", "CacheType", "(): Record<CacheType, number> => ({ cookie: 1 })", ["CacheType = 'cookie'", "CacheType = 'cookie' | 'header'"]),
  inFile(UNION, "middleware/language/language", "DetectorType", "(): DetectorType[] => ['querystring']",
    [/(?<=')querystring(?=')|\bquerystring(?=:)|(?<=\.)querystring\b/g, "query", "src/middleware/language/"]),
  inFile(UNION, "helper/conninfo/types", "NetAddrInfo", "(info: NetAddrInfo): 'tcp' | 'udp' => info.transport ?? 'tcp'", ["'tcp' | 'udp'", "'tcp' | 'udp' | 'unix'"]),

  inFile(ACCESS, "utils/concurrent", "Pool", "(pool: Pool) => (pool.run = async (task) => task())", ["  run<T>(fn: () => T): Promise<T>", "  readonly run: <T>(fn: () => T) => Promise<T>"]),
  inFile(ACCESS, "utils/accept", "Accept", "(each: Accept) => (each.params = {})", ["  params: Record", "  readonly params: Record"]),
  inFile(ACCESS, "utils/stream", "StreamingApi", "(api: StreamingApi) => api.responseReadable.locked",
    ["  responseReadable: ReadableStream", "  private responseReadable: ReadableStream"], [/(?<!this)\.responseReadable/g, "['responseReadable']", ""]),
  inFile(ACCESS, "helper/streaming/sse", "SSEMessage", "(message: SSEMessage) => delete message.retry", ["  retry?: number", "  readonly retry?: number"]),

  inFile(CALLBACK, "middleware/trailing-slash/index", "appendTrailingSlash", "appendTrailingSlash({ skip: (path) => path.endsWith('.css') })",
    ["(path: string) => boolean", "(request: { path: string }) => boolean"], [/skip\?\.\(c\.req\.path\)/g, "skip?.(c.req)"], [/skip: hasExtension/g, "skip: ({ path }) => hasExtension(path)", "src/middleware/trailing-slash/"]),
  inFile(CALLBACK, "middleware/body-limit/index", "bodyLimit", "bodyLimit({ maxSize: 1, onError: async (c) => c.text('a') })", ["=> Response | Promise<Response>", "=> Response"]),
  inFile(CALLBACK, "middleware/timeout/index", "HTTPExceptionFunction", "(make: HTTPExceptionFunction, c: Parameters<HTTPExceptionFunction>[0]) => make(c).status",
    ["=> HTTPException\n", "=> HTTPException | Error\n"]),
  inFile(CALLBACK, "middleware/request-id/request-id", "requestId", "requestId({ generator: (c) => c.req.path })",
    ["(c: Context) => string", "(of: { context: Context }) => string"], ["generator(c)", "generator({ context: c })"],
    ["RequestId(c: Context)", "RequestId({ context: c }: { context: Context })", "src/middleware/request-id/index.test.ts"]),
];
