import { words } from "../common.js";

/** No Rust name can be spelled like this. */
export const CONSTRUCTOR = "{}";

/** The base of every type: what the standard traits, their derives and their blanket impls may give it. */
export const ANY_TYPE = "any type";

const PRELUDE = words(`
  std core alloc proc_macro Option Some None Result Ok Err Box String Vec ToString ToOwned Clone Copy Send Sync Sized
  Unpin Drop Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce AsRef AsMut From Into TryFrom TryInto Default Iterator
  IntoIterator FromIterator Extend DoubleEndedIterator ExactSizeIterator PartialEq Eq PartialOrd Ord Future IntoFuture
  drop size_of size_of_val align_of align_of_val
  bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize`);

/** Traits whose provided methods are all in `STANDARD_MEMBERS`, so implementing or deriving one hides nothing. */
export const PLAIN_TRAITS = words(`
  Clone Copy Send Sync Sized Unpin Drop Debug Display Default PartialEq Eq PartialOrd Ord Hash From Into TryFrom TryInto
  FromStr AsRef AsMut Borrow BorrowMut Deref DerefMut Index IndexMut IntoIterator FromIterator Error Any UnwindSafe
  RefUnwindSafe Add Sub Mul Div Neg Not AddAssign SubAssign Serialize Deserialize DeserializeOwned`);

const STANDARD_MEMBERS = words(`
  clone clone_from clone_into to_owned to_string fmt default eq ne cmp partial_cmp lt le gt ge max min clamp hash
  hash_slice from into try_from try_into from_str as_ref as_mut borrow borrow_mut deref deref_mut into_iter type_id
  source cause description provide serialize deserialize deserialize_in_place`);

export function isGlobal(name: string): boolean {
  return PRELUDE.has(name);
}

export function outsideHas(type: string, member: string): boolean | undefined {
  return type === ANY_TYPE ? STANDARD_MEMBERS.has(member) : undefined;
}
