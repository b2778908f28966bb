import { type Kind, LOOKS } from "../timeline.js";

type Child = Node | string;

/** Strings become text nodes, so nothing from a record is ever read as markup. */
export function element(tag: string, className: string, ...children: Child[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(className: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const node = element("button", className, ...children);
  node.addEventListener("click", onClick);
  return node;
}

export function badge(kind: Kind): HTMLElement {
  return element("span", `badge ${LOOKS[kind].tone}`, LOOKS[kind].name);
}

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}
