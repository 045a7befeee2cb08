import { DOMParser } from "linkedom";

/** As much of a DOM node as is used here. The project is compiled without the browser's types. */
export interface DomNode {
  nodeType: number;
  localName?: string;
  textContent: string;
  childNodes: DomNode[];
  children: DomNode[];
  attributes?: { name: string; value: string }[];
  querySelector(selector: string): DomNode | null;
  querySelectorAll(selector: string): DomNode[];
  closest(selector: string): DomNode | null;
  setAttribute(name: string, value: string): void;
  remove(): void;
}

export const TEXT_NODE = 3;

export function documentOf(markup: string, type: "text/html" | "text/xml" = "text/html"): DomNode {
  return new DOMParser().parseFromString(markup, type) as unknown as DomNode;
}

/** The parser keeps the case of a name such as HREF. */
export function attribute(node: DomNode, name: string): string | undefined {
  return node.attributes?.find((each) => each.name.toLowerCase() === name)?.value;
}
