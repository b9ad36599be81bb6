import type { Definition } from "../../facts.js";
import type { Modifiers } from "./modifiers.js";
import { CONSTRUCTOR, type JavaFrame, METHOD, TYPE, VALUE } from "./syntax.js";
import { type JavaVariable, signatureOf } from "./variables.js";

/** Annotations and options that add members whose names are not worked out here. */
const OBSCURE =
  /@(?:Accessors|Delegate|With|Wither|WithBy|SuperBuilder|FieldNameConstants|FieldDefaults|StandardException|ExtensionMethod)\b|\b(?:staticName|staticConstructor|builderMethodName|builderClassName)\s*=/;
const LOGGER = /^@(?:X?Slf4j|Log|Log4j2?|CommonsLog|Flogger|JBossLog|CustomLog)$/;

export interface LombokTarget {
  name: string;
  line: number;
  text: string;
  modifiers: Modifiers;
  fields: JavaVariable[];
}

const hasAny = (modifiers: Modifiers, ...names: string[]) => names.some((name) => modifiers.has(name));
const capitalised = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);

/** Adds what Lombok generates to the type whose scope the frame is in. */
export function addGenerated(type: LombokTarget, { facts, scope: index }: JavaFrame): void {
  const scope = facts.scope(index);
  const obscure = OBSCURE.test(type.text);
  // A builder that is written out is only the part that its author wanted to change.
  if (
    obscure ||
    (type.name.endsWith("Builder") && /@(?:lombok\.)?(?:Super)?Builder\b|builderClassName/.test(facts.text))
  )
    scope.open = true;
  const written = [...scope.definitions];
  const isWritten = ({ name, space, signature }: Definition) =>
    name !== CONSTRUCTOR &&
    written.some(
      (other) =>
        other.name === name &&
        other.space === space &&
        (!signature || other.signature?.parameters.length === signature.parameters.length),
    );
  const constructs = written.some(({ name }) => name === CONSTRUCTOR);
  const generated = [
    ...type.fields.flatMap((variable) => accessorsOf(variable, type)),
    ...constructorsOf(type, constructs).map((fields) => ({
      name: CONSTRUCTOR,
      line: type.line,
      space: METHOD,
      signature: { ...signatureOf(fields), unsure: obscure },
    })),
    ...helpersOf(type),
  ];
  for (const definition of generated) if (!isWritten(definition)) facts.define(index, definition);
}

function accessorsOf(variable: JavaVariable, owner: LombokTarget): Definition[] {
  const { name, line, type, value, modifiers } = variable;
  const wants = (own: string, ...bundles: string[]) =>
    modifiers.has(own)
      ? !/\bNONE\b/.test(modifiers.get(own) ?? "")
      : !modifiers.has("static") && hasAny(owner.modifiers, own, ...bundles);
  const stem = capitalised(type === "boolean" ? name.replace(/^is(?=[^a-z])/, "") : name);
  const accessors: Definition[] = [];
  if (wants("@Getter", "@Data", "@Value")) {
    const getter = `${type === "boolean" ? "is" : "get"}${stem}`;
    accessors.push({ name: getter, line, space: METHOD, signature: { parameters: [] }, returns: value });
  }
  if (wants("@Setter", "@Data") && !modifiers.has("final"))
    accessors.push({ name: `set${stem}`, line, space: METHOD, signature: signatureOf([variable]) });
  return accessors;
}

/** The fields that each generated constructor takes. */
function constructorsOf({ modifiers, fields }: LombokTarget, written: boolean): JavaVariable[][] {
  const immutable = modifiers.has("@Value");
  const isFinal = (each: JavaVariable) =>
    each.modifiers.has("final") || (immutable && !each.modifiers.has("@NonFinal"));
  const isPreset = (each: JavaVariable) => each.initialised && !each.modifiers.has("@Default");
  const all = fields.filter((each) => !each.modifiers.has("static") && !(isFinal(each) && isPreset(each)));
  const required = all.filter((each) => !isPreset(each) && (isFinal(each) || each.modifiers.has("@NonNull")));
  const explicit = [
    ...(modifiers.has("@NoArgsConstructor") ? [[]] : []),
    ...(modifiers.has("@RequiredArgsConstructor") ? [required] : []),
    ...(modifiers.has("@AllArgsConstructor") ? [all] : []),
  ];
  if (written || explicit.length > 0) return explicit;
  return hasAny(modifiers, "@Value", "@Builder") ? [all] : modifiers.has("@Data") ? [required] : [];
}

function helpersOf({ name, line, text, modifiers }: LombokTarget): Definition[] {
  const helpers: Definition[] = [];
  if ([...modifiers.keys()].some((key) => LOGGER.test(key))) helpers.push({ name: "log", line, space: VALUE });
  if (hasAny(modifiers, "@Data", "@EqualsAndHashCode")) helpers.push({ name: "canEqual", line, space: METHOD });
  if (/@(?:lombok\.)?Builder\b/.test(text)) {
    helpers.push({ name: `${name}Builder`, line, space: TYPE });
    helpers.push({ name: "builder", line, space: METHOD }, { name: "toBuilder", line, space: METHOD });
  }
  return helpers;
}
