const INSTALLED = /(?:^|\/)node_modules\//;
const READ = /\.(?:[cm]?[jt]s|[jt]sx|json)$|(?:^|\/)pnpm-workspace\.yaml$/;
const LOCK = /(?:^|\/)(?:package-lock|npm-shrinkwrap)\.json$/;
const TSCONFIG = /(?:^|\/)tsconfig(?:[.-][^/]+)?\.json$/;

/** Whether a change to this path can change the built-in verifier's result. It sees no other file. */
export function concernsTypes(path: string): boolean {
  return READ.test(path) && !LOCK.test(path) && !INSTALLED.test(path);
}

/** Whether this file, in the base, switches the built-in verifier on. */
export function isTsconfig(path: string): boolean {
  return TSCONFIG.test(path) && !INSTALLED.test(path);
}

export const isTypeScript = (path: string): boolean => /\.(?:[cm]?ts|tsx)$/.test(path);

export const isDeclaration = (path: string): boolean => /\.d\.[cm]?ts$/.test(path);

export const isJavaScript = (path: string): boolean => /\.(?:[cm]?js|jsx)$/.test(path);
