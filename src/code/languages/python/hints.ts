import type { HttpHints } from "../../api/facts.js";

export const MODELS = /\bpydantic\b|^class \w+\([\w.]*(?:Model|Base|Schema|Request)\b/m;

export const httpHints: HttpHints = {
  files: /\.py$/,
  serves:
    /\b(?:FastAPI|APIRouter|Flask|Blueprint)\s*\(|\.(?:include_router|register_blueprint|add_url_rule|add_api_route)\(|@[\w.]+\.(?:get|post|put|patch|delete|route|api_route)\(/,
  calls: /\bhttpx\b|\brequests\b/,
  models: MODELS,
};
