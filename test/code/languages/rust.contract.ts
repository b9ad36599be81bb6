const users = (parameters: string, name = "get_user") => ({ "src/users.rs": `pub fn ${name}(${parameters}) {}\n` });
const base = {
  "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n',
  "src/lib.rs": "mod report;\nmod users;\n",
  "src/report.rs": "",
  ...users("id: u32"),
};
const caller = { "src/report.rs": "use crate::users::get_user;\n\nfn report() {\n    get_user(123);\n}\n" };
const gap = "\nfn one() {}\n\nfn two() {}\n\n";
const store = (more: string) => ({ "src/users.rs": `pub trait Store {\n    fn get(&self);\n${more}}\n` });

export const examples = {
  signature_mismatch: { base, a: users("id: u32, org: u32"), b: caller, symbol: "get_user" },
  signature_changed: { base, a: users("id: u64"), b: caller, symbol: "get_user" },
  missing_symbol: { base, a: users("id: u32", "find_user"), b: caller, symbol: "get_user" },
  duplicate_definition: {
    base: { ...base, "src/report.rs": gap },
    a: { "src/report.rs": `fn slug() {}\n${gap}` },
    b: { "src/report.rs": `${gap}fn slug(title: &str) {}\n` },
    symbol: "slug",
  },
  unimplemented_member: {
    base: { ...base, ...store("") },
    a: store("    fn put(&self);\n"),
    b: { "src/report.rs": "struct Disk;\n\nimpl crate::users::Store for Disk {\n    fn get(&self) {}\n}\n" },
    symbol: "put",
  },
};

export const sample = {
  path: "src/cart.rs",
  text: `//! A cart.
use std::{collections::HashMap as Map, fmt::{self, Display}, sync::Arc};
use super::prices::*;
extern crate alloc as heap;

#[path = "other.rs"]
mod taxes;

#[derive(Debug, Clone)]
pub struct Cart<'a, T: Priced = Line> { owner: &'a str, lines: Vec<T>, #[cfg(test)] probe: u8 }
pub struct Line(pub u32, Arc<String>);
enum Event { Opened, Added(Line), Paid { cents: u64 } }
type Totals = Map<String, u64>;
const LIMIT: usize = 10;

pub trait Priced: Display {
    type Unit;
    fn price(&self) -> u64;
    fn doubled(&self) -> u64 { self.price() * 2 }
}

impl<'a, T> Cart<'a, T> where T: Priced {
    pub async fn total(&self, event: Event) -> Result<u64, fmt::Error> {
        let mut sum = 0;
        'lines: for line in self.lines.iter() { sum += line.price(); break 'lines; }
        let Some(rate) = taxes::rate(self.owner).await? else { return Ok(sum) };
        match event {
            Event::Paid { cents, .. } if cents > 0 => println!("{} {}", cents, self.lines.len()),
            Event::Added(Line(count, _)) => assert_eq!(count as usize, LIMIT),
            _ => {}
        }
        Ok([sum].iter().map(|each: &u64| each * rate).sum::<u64>())
    }
}

macro_rules! twice { ($value:expr) => { $value * 2 }; }
thread_local! { static SEEN: u8 = 0; }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn empty() { let _ = Cart::<Line> { owner: "", ..Default::default() }; }
}
`,
};
