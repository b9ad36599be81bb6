/** Stands for a part of a URL that is only known at run time. */
export const HOLE = "\u0001";

export const METHODS = ["get", "post", "put", "patch", "delete", "head", "options"];

/** An index in `things`, or a dotted name that the file imports, or a module that it requires. */
export type HttpObjectRef = number | { names: string[]; module?: string };

export const PLACES = ["body", "query", "header"] as const;
export type KeyPlace = (typeof PLACES)[number];

/** Of an operation, the keys that it requires. Of a request, those that it sends, with none listed where unsure. */
export type HttpKeys = Partial<Record<KeyPlace, string[]>>;

export type HttpObject =
  /** A `root` is served as it is, unless something mounts it. */
  | { is: "router"; prefix: string; root?: boolean }
  | { is: "client"; base: string; sends: HttpKeys }
  | { is: "model"; bases: HttpObjectRef[]; required: string[]; optional: string[] };

export interface HttpRoute {
  on?: HttpObjectRef;
  /** In capitals; `*` is any. */
  method: string;
  path: string;
  line: number;
  needs: HttpKeys;
  /** Parameters that are the body if their type is a model. */
  models: { name: string; type: HttpObjectRef }[];
  /** Set when it is always registered and answers by itself, so that a second one like it is never reached. */
  exclusive?: {
    /** Where the function that registers it starts; 0 at the top level. */
    within: number;
    /** The framework refuses a second route that has the same. */
    name?: string;
  };
}

export interface Mount {
  on?: HttpObjectRef;
  router: HttpObjectRef;
  prefix: string;
  /** The prefix takes the place of the router's own. */
  replaces?: boolean;
}

export interface HttpRequestFact {
  client?: HttpObjectRef;
  method: string;
  url: string;
  line: number;
  sends: HttpKeys;
  /** The same in every version of the file that holds this call. */
  key: string;
}

/** The HTTP operations that one file serves, and those that it calls. */
export interface HttpFacts {
  things: HttpObject[];
  /** The top-level names of things. */
  names: [name: string, ref: HttpObjectRef][];
  routes: HttpRoute[];
  mounts: Mount[];
  requests: HttpRequestFact[];
  /** It could not be read, so it may serve or call anything. */
  unread?: boolean;
}

/** Tests of a file's path and text, which spare most files a parse. */
export interface HttpHints {
  files: RegExp;
  /** Beyond the shapes that all languages share, such as `app.get(` and `.get("/`. */
  serves: RegExp;
  calls: RegExp;
  models?: RegExp;
}
