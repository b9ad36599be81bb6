import { words } from "../common.js";
import { CONSTRUCTOR } from "./syntax.js";

const JAVA_LANG = words(`AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException
  ArrayStoreException AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassCastException
  ClassFormatError ClassLoader ClassNotFoundException ClassValue CloneNotSupportedException Cloneable Comparable
  Deprecated Double Enum Error Exception ExceptionInInitializerError Float FunctionalInterface IllegalAccessError
  IllegalAccessException IllegalArgumentException IllegalMonitorStateException IllegalStateException
  IncompatibleClassChangeError IndexOutOfBoundsException InheritableThreadLocal InstantiationError
  InstantiationException Integer InternalError InterruptedException Iterable LinkageError Long Math
  NegativeArraySizeException NoClassDefFoundError NoSuchFieldError NoSuchFieldException NoSuchMethodError
  NoSuchMethodException NullPointerException Number NumberFormatException Object OutOfMemoryError Override Package
  ProcessBuilder ProcessHandle Readable ReflectiveOperationException Runnable Runtime RuntimeException SafeVarargs
  SecurityException SecurityManager Short StackOverflowError StackTraceElement StackWalker StrictMath String
  StringBuffer StringBuilder StringIndexOutOfBoundsException SuppressWarnings System Thread ThreadGroup ThreadLocal
  Throwable TypeNotPresentException UnsatisfiedLinkError UnsupportedOperationException VerifyError
  VirtualMachineError Void`);

const OBJECT = words("clone equals finalize getClass hashCode notify notifyAll toString wait");

const THROWABLE = `${CONSTRUCTOR} addSuppressed fillInStackTrace getCause getLocalizedMessage getMessage getStackTrace
  getSuppressed initCause printStackTrace setStackTrace`;

/** What the commonest base types have beyond the members of `Object`. */
const MEMBERS = new Map(
  Object.entries({
    Object: "",
    Cloneable: "",
    Record: "",
    AutoCloseable: "close",
    Comparable: "compareTo",
    Runnable: "run",
    Iterable: "forEach iterator spliterator",
    Enum: "compareTo describeConstable getDeclaringClass name ordinal valueOf values",
    Throwable: THROWABLE,
    Error: THROWABLE,
    AssertionError: THROWABLE,
    Exception: THROWABLE,
    RuntimeException: THROWABLE,
    IllegalArgumentException: THROWABLE,
    IllegalStateException: THROWABLE,
    "java.io.IOException": THROWABLE,
    "java.io.Serializable": "",
    "java.io.Closeable": "close",
    "java.io.Flushable": "flush",
    "java.util.Iterator": "forEachRemaining hasNext next remove",
    "java.util.concurrent.Callable": "call",
    "java.util.function.Consumer": "accept andThen",
    "java.util.function.Function": "andThen apply compose",
    "java.util.function.Supplier": "get",
  }).map(([type, members]) => [type, words(members)]),
);

/** `Module`, `Process` and `Record` are left out, since projects often have their own. */
export function isGlobal(name: string): boolean {
  return JAVA_LANG.has(name);
}

export function outsideHas(type: string, member: string): boolean | undefined {
  // A package of the platform holds types, never methods or fields.
  if (/^java(?:\.[a-z]\w*)+$/.test(type)) return /^[a-z]/.test(member) ? false : undefined;
  return OBJECT.has(member) || MEMBERS.get(type.replace(/^java\.lang\./, ""))?.has(member);
}
