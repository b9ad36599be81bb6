import { words } from "../common.js";

/** The member that holds the signatures of a type's conversion and of its positional literal. */
export const CONSTRUCTOR = "{}";

const PREDECLARED = words(`any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32
  int64 rune string uint uint8 uint16 uint32 uint64 uintptr true false iota nil append cap clear close complex copy
  delete imag len make max min new panic print println real recover`);

/** The exported members of the standard types that are often embedded. */
const EMBEDDED = new Map(
  Object.entries({
    error: "Error",
    "context.Context": "Deadline Done Err Value",
    "fmt.Stringer": "String",
    "io.Closer": "Close",
    "io.ReadCloser": "Read Close",
    "io.Reader": "Read",
    "io.ReaderAt": "ReadAt",
    "io.ReadWriteCloser": "Read Write Close",
    "io.ReadWriter": "Read Write",
    "io.Seeker": "Seek",
    "io.WriteCloser": "Write Close",
    "io.Writer": "Write",
    "io.WriterAt": "WriteAt",
    "sync.Cond": "Broadcast L Signal Wait",
    "sync.Mutex": "Lock TryLock Unlock",
    "sync.Once": "Do",
    "sync.RWMutex": "Lock RLock RLocker RUnlock TryLock TryRLock Unlock",
    "sync.WaitGroup": "Add Done Go Wait",
  }).map(([type, members]) => [type, words(members)]),
);

export function isPredeclared(name: string): boolean {
  return PREDECLARED.has(name);
}

export function outsideHas(type: string, member: string): boolean | undefined {
  if (!/^\p{Lu}/u.test(member)) return false;
  return EMBEDDED.get(type)?.has(member) ?? (isPredeclared(type) ? false : undefined);
}
