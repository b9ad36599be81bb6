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
  django.db.transaction.atomic django.dispatch.receiver django.test.override_settings django.utils.decorators.method_decorator
  tenacity.retry retry.retry retrying.retry stamina.retry backoff.on_exception backoff.on_predicate cachetools.cached
  cachetools.cachedmethod async_lru.alru_cache aiocache.cached beartype.beartype typeguard.typechecked
  pydantic.validate_call pydantic.validate_arguments deprecated.deprecated deprecation.deprecated overrides.override
  overrides.overrides types.coroutine tornado.gen.coroutine asgiref.sync.sync_to_async asgiref.sync.async_to_sync
  channels.db.database_sync_to_async numba.jit numba.njit jax.jit torch.no_grad torch.enable_grad torch.inference_mode
  torch.compile torch.jit.script tensorflow.function freezegun.freeze_time responses.activate sentry_sdk.trace
  loguru.logger.catch ratelimit.limits ratelimit.sleep_and_retry streamlit.cache_data streamlit.cache_resource
  flask_login.login_required flask.stream_with_context flask.copy_current_request_context`);
/** Whole modules of such decorators, and those that are methods of an application, a router or a tracer. */
const KEEPS_BY_PATTERN =
  /^(?:django\.views\.decorators|django\.contrib\.auth\.decorators|cachetools\.func)\.|(?:app|router|bp|blueprint)\.(?:route|get|post|put|patch|delete|websocket|errorhandler|exception_handler)$|tracer\.(?:start_as_current_span|wrap)$/;
const KEEPS_CLASS = words(`
  typing.final typing.runtime_checkable typing.type_check_only typing.deprecated warnings.deprecated enum.unique
  enum.verify  functools.total_ordering zope.interface.implementer`);
const TEST_MARK = /^pytest\.mark\.|^unittest\.(?:skip|expectedFailure)/;
/** These supply arguments, or let a call leave some for later. */
const INJECTS = /(?:^|\.)patch(?:\.\w+)?$|(?:^|\.)(?:fixture|curry)$|^click\.|\.(?:command|group)$|^hypothesis\./;
const CHANGES_RESULT = /contextmanager$|inlineCallbacks$|coroutine$|sync_to_async$|async_to_sync$/;
const REPEATS = words(`
  overload register dispatch multimethod multidispatch expression comparator given when then step receiver connect
  listens_for listener listen on event callback`);

export function decorationOf(decorators: string[], name: string): Decoration {
  const lasts = decorators.map(lastPart);
  const extendsItself = decorators.some((each) => each.startsWith(`${name}.`));
  return {
    kind: extendsItself ? "accessor" : kindOf(decorators, lasts),
    abstract: lasts.some((last) => /^abstract(?:\w*method|property)$/.test(last)),
    unsure: !decorators.every(keepsSignature),
    changesResult: decorators.some((each) => CHANGES_RESULT.test(each)),
    repeatable: extendsItself || name === "_" || lasts.some((last) => REPEATS.has(last)),
  };
}

function keepsSignature(decorator: string): boolean {
  return KEEPS_SIGNATURE.has(decorator) || KEEPS_BY_PATTERN.test(decorator) || TEST_MARK.test(decorator);
}

function kindOf(decorators: string[], lasts: string[]): Decoration["kind"] {
  if (lasts.some((last) => /property$|^reify$/i.test(last))) return "property";
  if (lasts.some((last) => /^(?:set|get|dele)ter$/.test(last))) return "opaque";
  if (lasts.some((last) => last.endsWith("staticmethod"))) return "static";
  if (lasts.some((last) => last.endsWith("classmethod"))) return "class";
  return decorators.some((each) => INJECTS.test(each) && !keepsSignature(each)) ? "opaque" : "function";
}

/** Whether a class decorator is known to add no member and to leave the constructor alone. */
export function keepsClass(decorator: string): boolean {
  return KEEPS_CLASS.has(decorator) || TEST_MARK.test(decorator) || /(?:^|\.)mock\.patch\b/.test(decorator);
}
