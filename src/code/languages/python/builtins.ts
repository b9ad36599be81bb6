import { words } from "../common.js";

const EXCEPTIONS = words(`
  ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError BrokenPipeError
  BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError
  ConnectionResetError DeprecationWarning EOFError EncodingWarning EnvironmentError Exception ExceptionGroup
  FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError ImportError ImportWarning
  IndentationError IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError
  ModuleNotFoundError NameError NotADirectoryError NotImplementedError OSError OverflowError PendingDeprecationWarning
  PermissionError ProcessLookupError RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning
  StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError
  UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning
  UserWarning ValueError Warning ZeroDivisionError
`);

const BUILTINS = words(`
  Ellipsis NotImplemented abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod
  compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset
  getattr globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map max
  memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted
  staticmethod str sum super tuple type vars zip basestring cmp execfile long raw_input reveal_type unichr unicode
  xrange __annotations__ __builtins__ __class__ __debug__ __doc__ __file__ __import__ __loader__ __name__ __package__
  __path__ __spec__
`);

/** What every object, class or module has, so that removing an override of it breaks nothing. */
const UNIVERSAL = words(`
  __annotations__ __bases__ __class__ __delattr__ __dict__ __dir__ __doc__ __eq__ __file__ __format__ __ge__
  __getattribute__ __getstate__ __gt__ __hash__ __init_subclass__ __le__ __lt__ __module__ __mro__ __name__ __ne__
  __new__ __path__ __qualname__ __reduce__ __reduce_ex__ __repr__ __setattr__ __sizeof__ __str__ __subclasses__
  __subclasshook__ mro
`);

const DICT = "clear copy fromkeys get items keys pop popitem setdefault update values";
const ENUM = "name value _name_ _value_ _missing_ _member_map_ _member_names_ _value2member_map_";
const INT = "bit_count bit_length conjugate denominator from_bytes imag numerator real to_bytes";
const STR = `
  capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha isascii
  isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip
  maketrans partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines
  startswith strip swapcase title translate upper zfill`;
const TEST_CASE = `
  addClassCleanup addCleanup addTypeEqualityFunc assertAlmostEqual assertAlmostEquals assertCountEqual
  assertDictContainsSubset assertDictEqual assertEqual assertEquals assertFalse assertGreater assertGreaterEqual
  assertIn assertIs assertIsInstance assertIsNone assertIsNot assertIsNotNone assertLess assertLessEqual
  assertListEqual assertLogs assertMultiLineEqual assertNoLogs assertNotAlmostEqual assertNotAlmostEquals
  assertNotEqual assertNotEquals assertNotIn assertNotIsInstance assertNotRegex assertNotRegexpMatches assertRaises
  assertRaisesRegex assertRaisesRegexp assertRegex assertRegexpMatches assertSequenceEqual assertSetEqual assertTrue
  assertTupleEqual assertWarns assertWarnsRegex assert_ countTestCases debug defaultTestResult doClassCleanups
  doCleanups enterClassContext enterContext fail failIf failIfAlmostEqual failIfEqual failUnless failUnlessAlmostEqual
  failUnlessEqual failUnlessRaises failureException id longMessage maxDiff run setUp setUpClass shortDescription
  skipTest subTest tearDown tearDownClass _testMethodName _outcome assertItemsEqual assertIsSubclass assertHasAttr
  assertStartsWith assertEndsWith`;
const TRIAL_CASE = `${TEST_CASE}
  assertApproximates assertFailure assertIdentical assertNoResult assertNotIdentical assertNotIsInstance
  assertNotSubstring assertSubstring callDeprecated failureResultOf flushLoggedErrors flushWarnings getSkip getTimeout
  getTodo mktemp patch successResultOf timeout`;
const MODEL = `
  Config construct copy dict from_orm json model_computed_fields model_config model_construct model_copy model_dump
  model_dump_json model_extra model_fields model_fields_set model_json_schema model_post_init model_rebuild
  model_validate model_validate_json parse_file parse_obj parse_raw schema schema_json update_forward_refs validate`;
const EXCEPTION = "args add_note with_traceback";
/** What one or another of the narrower built-in exceptions adds. */
const EXCEPTION_DETAILS = `
  code encoding end errno exceptions filename filename2 lineno message msg name obj object offset path reason split
  start strerror subgroup text value`;

/** Bases that bring no constructor and no fields. */
export const MARKER_BASES = words("object abc.ABC typing.Generic typing.Protocol");

/** The members of well-known bases, apart from special methods. */
const MEMBERS = new Map(
  Object.entries({
    ...Object.fromEntries([...EXCEPTIONS].map((name) => [name, `${EXCEPTION} ${EXCEPTION_DETAILS}`])),
    BaseException: EXCEPTION,
    Exception: EXCEPTION,
    KeyError: EXCEPTION,
    RuntimeError: EXCEPTION,
    TypeError: EXCEPTION,
    ValueError: EXCEPTION,
    dict: DICT,
    int: INT,
    list: "append clear copy count extend index insert pop remove reverse sort",
    str: STR,
    tuple: "count index",
    "enum.Enum": ENUM,
    "enum.Flag": ENUM,
    "enum.IntEnum": `${ENUM} ${INT}`,
    "enum.IntFlag": `${ENUM} ${INT}`,
    "enum.StrEnum": `${ENUM} ${STR}`,
    "pydantic.BaseModel": MODEL,
    "twisted.trial.unittest.TestCase": TRIAL_CASE,
    "typing.NamedTuple": "count index _asdict _field_defaults _fields _make _replace",
    "typing.TypedDict": DICT,
    "unittest.IsolatedAsyncioTestCase": `${TEST_CASE} addAsyncCleanup asyncSetUp asyncTearDown enterAsyncContext`,
    "unittest.TestCase": TEST_CASE,
  }).map(([type, members]) => [type, words(members)]),
);

export const isBuiltin = (name: string): boolean => BUILTINS.has(name) || EXCEPTIONS.has(name);
export const isUniversal = (member: string): boolean => UNIVERSAL.has(member);
export const isSpecial = (name: string): boolean => name.startsWith("__") && name.endsWith("__");

/** One spelling for a name that several modules offer. */
export function canonical(qualified: string): string {
  return qualified
    .replace(/^typing_extensions\b/, "typing")
    .replace(/^attrs\b/, "attr")
    .replace(/^builtins\./, "");
}

export function outsideHas(type: string, member: string): boolean | undefined {
  const name = canonical(type);
  if (MARKER_BASES.has(name)) return name === "abc.ABC" && member === "register";
  const members = MEMBERS.get(name);
  return members && (isSpecial(member) || members.has(member));
}
