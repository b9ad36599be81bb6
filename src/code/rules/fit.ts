import type { Call, Parameter, Signature } from "../facts.js";

const count = (number: number, thing: string) => `${number} ${thing}${number === 1 ? "" : "s"}`;
const listed = (names: string[]) => names.map((name) => `\`${name}\``).join(", ");

function positionalOf({ parameters }: Signature): Parameter[] {
  return parameters.filter(({ by }) => by !== "keyword");
}

/** Why a call does not fit a signature, as the end of a sentence about the callee. Undefined when it does. */
export function misfit(
  { positional, keywords = [], spread, results, lenient }: Call,
  signature: Signature,
): string | undefined {
  if (results !== undefined && (signature.results ?? results) !== results) {
    return `returns ${count(signature.results ?? 0, "value")}, not ${results}`;
  }
  const places = positionalOf(signature);
  if (positional > places.length && !signature.morePositional && !signature.lenient && !lenient) {
    return `takes ${count(places.length, "positional argument")} at most`;
  }
  const named = signature.parameters.filter(({ by }) => by !== undefined).map(({ name }) => name);
  const unknown = signature.moreKeywords ? [] : keywords.filter((keyword) => !named.includes(keyword));
  if (unknown.length > 0) return `does not take ${listed(unknown)}`;
  const filled = places.slice(0, positional);
  const twice = filled.filter(({ name, by }) => by && keywords.includes(name)).map(({ name }) => name);
  if (twice.length > 0) return `would get ${listed(twice)} twice`;
  const lacking = signature.parameters.filter(
    (parameter) =>
      !parameter.optional && !filled.includes(parameter) && !(parameter.by && keywords.includes(parameter.name)),
  );
  return lacking.length > 0 && !spread ? `requires ${listed(lacking.map(({ name }) => name))}` : undefined;
}

/** Whether the same calls fit two signatures. Types play no part in that. */
export function takesAlike(one: Signature | undefined, two: Signature | undefined): boolean {
  const shapeOf = ({ parameters, ...rest }: Signature) =>
    JSON.stringify([parameters.map(({ name, optional, by }) => [by && name, optional, by]), rest]);
  return !!one && !!two && shapeOf(one) === shapeOf(two);
}

/** The parameter that a positional argument was meant for and no longer reaches, because it now stands elsewhere. */
export function displaced({ positional, spread }: Call, before: Signature, after: Signature): string | undefined {
  const now = positionalOf(after).map(({ name }) => name);
  const meant = positionalOf(before).slice(0, spread ? 0 : positional);
  return meant.find(({ name }, index) => /^\w*[a-z]/i.test(name) && now.includes(name) && now[index] !== name)?.name;
}

export function describeCall({ positional, keywords = [] }: Call): string {
  if (keywords.length === 0) return count(positional, "argument");
  return positional === 0 ? listed(keywords) : `${count(positional, "argument")} and ${listed(keywords)}`;
}
