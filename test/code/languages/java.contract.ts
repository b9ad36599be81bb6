const file = (name: string, body: string) => ({ [`src/main/java/app/${name}.java`]: `package app;\n\n${body}\n` });
const users = (method: string) => file("Users", `class Users {\n  ${method} {}\n}`);
const base = users("void getUser(int id)");
const caller = file("Report", "class Report {\n  void run(Users users) {\n    users.getUser(1);\n  }\n}");
const tools = (first = "", last = "") =>
  file("Tools", `class Tools {\n${first}  int one;\n  int two;\n  int three;\n${last}}`);

export const examples = {
  signature_mismatch: { base, a: users("void getUser(int id, int org)"), b: caller, symbol: "getUser" },
  signature_changed: { base, a: users("void getUser(long id)"), b: caller, symbol: "getUser" },
  missing_symbol: { base, a: users("void findUser(int id)"), b: caller, symbol: "getUser" },
  duplicate_definition: {
    base: tools(),
    a: tools("  void slug(List<String> words) {}\n"),
    b: tools("", "  void slug(List<Integer> codes) {}\n"),
    symbol: "slug",
  },
  unimplemented_member: {
    base: file("Store", "interface Store {\n  int get();\n}"),
    a: file("Store", "interface Store {\n  int get();\n  void put();\n}"),
    b: file("Disk", "class Disk implements Store {\n  public int get() { return 1; }\n}"),
    symbol: "put",
  },
};

export const sample = {
  path: "shop/Cart.java",
  text: `package shop;

import static java.lang.Math.max;
import java.util.*;
import lombok.Data;

@Data
public class Cart<T extends Item> extends Base implements Iterable<T> {
  private final List<T> items = new ArrayList<>();
  enum Size { SMALL(1), LARGE(2) { int weight() { return 3; } }; Size(int n) {} int weight() { return 0; } }
  record Line(String name, int... counts) { Line { check(name); } }
  @interface Tag { String value() default ""; }

  Cart(int size) { super(size); }

  @Override
  public Iterator<T> iterator() { return items.iterator(); }

  <R> int total(Object other, Size size, Line[] lines) throws java.io.IOException {
    var sum = 0;
    outer: for (var line : lines) { if (line == null) continue outer; sum += max(1, line.counts().length); }
    if (other instanceof Line(String name, int[] counts) || other instanceof Cart<?> cart) return 0;
    try (var in = open()) { items.forEach(item -> Cart.this.add((T) item)); } catch (A | B e) { log(e); }
    Runnable task = new Runnable() { public void run() { items.forEach(System.out::println); } };
    return switch (size) { case SMALL -> sum; default -> 0; };
  }
}
`,
};
