import { DeconflictError } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import { shown } from "./warnings.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

/** A list, one item in place of a list, or nothing. */
export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return isBlank(value) ? [] : [value];
}

export function wrongValue(field: string, what: string, value: unknown): DeconflictError {
  return new DeconflictError("invalid_request", `${field}: expected ${what}, got ${shown(value)}`, { field });
}

export function readText(value: unknown, field: string, maxLength = Number.POSITIVE_INFINITY): string {
  if (typeof value !== "string" && typeof value !== "number") throw wrongValue(field, "text", value);
  const text = String(value).trim();
  if (text.length > maxLength) throw wrongValue(field, `at most ${maxLength} characters`, text);
  return text;
}

export function readId(value: unknown, field: string): string {
  if (isBlank(value)) throw wrongValue(field, "an id", value);
  // Parsing has already rounded such a number, so two ids could have become one.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw wrongValue(field, "quotes around so large a number", value);
  }
  return readText(value, field, LIMITS.idLength);
}

export function readBranch(value: unknown, field: string): string {
  return readText(value, field, LIMITS.refLength);
}
