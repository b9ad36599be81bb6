// Tests of a file's path or text, which spare most files a parse.

export const isScript = (path: string): boolean => /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/.test(path);
export const isCode = (path: string): boolean => path.endsWith(".py") || isScript(path);

export const isTest = (path: string): boolean =>
  /(?:^|[/_-])(?:tests?|__tests__|__mocks__|e2e)\/|(?:^|\/)(?:test_[^/]*|conftest|tests?)\.\w+$|[._](?:test|spec)\.\w+$/.test(
    path,
  );

export const isVendored = (path: string): boolean =>
  /(?:^|\/)(?:node_modules|vendor|site-packages)\/|\.min\.js$/.test(path);

export const mayBeDocument = (path: string): boolean =>
  /\.(?:json|ya?ml)$/.test(path) && /api|swagger|spec|oas|contract|docs?\//i.test(path);

export const SERVES =
  /\b(?:express|Router|\w*Hono|FastAPI|APIRouter|Flask|Blueprint)\s*[(<]|\.(?:include_router|register_blueprint|add_url_rule|add_api_route|basePath)\(|@[\w.]+\.(?:get|post|put|patch|delete|route|api_route)\(|(?:[aA]pp|[rR]outer|[rR]outes|server)\s*\.(?:get|post|put|patch|delete|all|on|use|route)\(/;

export const MODELS = /\bpydantic\b|^class \w+\([\w.]*(?:Model|Base|Schema|Request)\b/m;

export const CALLS =
  /\bfetch\(|\baxios\b|\bhttpx\b|\brequests\b|\.(?:get|post|put|patch|delete|head|options|request)(?:<[^()\n]{0,200}>)?\(\s*f?["'`](?:\/|\$?\{|http)/;
