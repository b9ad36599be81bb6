import { words } from "../common.js";
import { lastPart } from "./words.js";

/** What a function's decorators, by their qualified names, make of it. */
export interface Decoration {
  /** `opaque` is something that is certainly not called as the function is written. */
  kind: "function" | "static" | "class" | "property" | "accessor" | "opaque";
  abstract: boolean;
  /** One of them is not known to keep the signature. */
  unsure: boolean;
  /** A call does not give what the function returns. */
  changesResult: boolean;
  /** The name is meant to be defined again. */
  repeatable: boolean;
}

const KEEPS_SIGNATURE = words(`
  staticmethod classmethod abc.abstractmethod abc.abstractclassmethod abc.abstractstaticmethod typing.overload
  typing.override typing.final typing.no_type_check typing.deprecated warnings.deprecated functools.cache
  functools.lru_cache functools.singledispatch functools.singledispatchmethod functools.wraps atexit.register
  asyncio.coroutine contextlib.contextmanager contextlib.asynccontextmanager twisted.internet.defer.inlineCallbacks
  django.db.transaction.atomic`);
const KEEPS_CLASS = words(`
  typing.final typing.runtime_checkable typing.type_check_only typing.deprecated warnings.deprecated enum.unique
  functools.total_ordering zope.interface.implementer`);
const TEST_MARK = /^pytest\.mark\.|^unittest\.(?:skip|expectedFailure)/;
/** These supply arguments, or let a call leave some for later. */
const INJECTS = /(?:^|\.)patch(?:\.\w+)?$|(?:^|\.)(?:fixture|curry)$|^click\.|\.(?:command|group)$|^hypothesis\./;
const CHANGES_RESULT = /contextmanager$|inlineCallbacks$|coroutine$/;
const REPEATS = words(`
  overload register dispatch multimethod multidispatch expression comparator given when then step receiver connect
  listens_for listener listen on event callback`);

export function decorationOf(decorators: string[], name: string): Decoration {
  const lasts = decorators.map(lastPart);
  const extendsItself = decorators.some((each) => each.startsWith(`${name}.`));
  return {
    kind: extendsItself ? "accessor" : kindOf(decorators, lasts),
    abstract: lasts.some((last) => /^abstract(?:\w*method|property)$/.test(last)),
    unsure: !decorators.every((each) => KEEPS_SIGNATURE.has(each) || TEST_MARK.test(each)),
    changesResult: decorators.some((each) => CHANGES_RESULT.test(each)),
    repeatable: extendsItself || name === "_" || lasts.some((last) => REPEATS.has(last)),
  };
}

function kindOf(decorators: string[], lasts: string[]): Decoration["kind"] {
  if (lasts.some((last) => /property$|^reify$/i.test(last))) return "property";
  if (lasts.some((last) => /^(?:set|get|dele)ter$/.test(last))) return "opaque";
  if (lasts.some((last) => last.endsWith("staticmethod"))) return "static";
  if (lasts.some((last) => last.endsWith("classmethod"))) return "class";
  return decorators.some((each) => INJECTS.test(each)) ? "opaque" : "function";
}

/** Whether a class decorator is known to add no member and to leave the constructor alone. */
export function keepsClass(decorator: string): boolean {
  return KEEPS_CLASS.has(decorator) || TEST_MARK.test(decorator) || /(?:^|\.)mock\.patch\b/.test(decorator);
}
