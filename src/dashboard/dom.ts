export type Child = Node | string | number | false | undefined | Child[];
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => unknown)>;

/** The only way in which the page is built. Strings become text nodes, so nothing that a user wrote is ever markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodesOf(children));
  return element;
}

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return child === false || child === undefined ? [] : [typeof child === "number" ? String(child) : child];
}

/** Replaces an element's content, and keeps the reader's place: what was unfolded, and where the focus was. */
export function fill(element: Element, content: Child): void {
  const stops = () => [...element.querySelectorAll<HTMLElement>("a, summary, pre")];
  const focused = stops().indexOf(document.activeElement as HTMLElement);
  const unfolded = [...element.querySelectorAll("details")].map(({ open }) => open);
  element.replaceChildren(...nodesOf(content));
  for (const [index, details] of element.querySelectorAll("details").entries()) details.open = unfolded[index] ?? false;
  stops()[focused]?.focus({ preventScroll: true });
}

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}
