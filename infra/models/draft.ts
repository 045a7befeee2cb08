import type { CallPart, Part } from "../../events/model.ts";
import { parseObject } from "./parse-object.ts";
import type { Delta } from "./port.ts";

/** The parts of a reply as they arrive. Whoever watches sees each piece of text at once. */
export class Draft {
  readonly parts: Part[] = [];
  readonly #onDelta: (delta: Delta) => void;

  constructor(onDelta: (delta: Delta) => void) {
    this.#onDelta = onDelta;
  }

  /** Continues the last part, unless that is of another type or has been signed. */
  write(type: Delta["type"], text: string | null | undefined): void {
    if (!text) return;

    const open = this.#open(type);
    if (open) open.text += text;
    else this.parts.push({ type, text });

    this.#onDelta({ type, text });
  }

  /** Signs the thinking just written, which may be none: a model can hide all of it. */
  sign(signature: string): void {
    const open = this.#open("thinking");
    if (open) open.signature = signature;
    else this.parts.push({ type: "thinking", text: "", signature });
  }

  /** Adds a part that arrived whole. */
  add(part: Part): void {
    this.parts.push(part);
    if (part.type !== "call" && part.text) this.#onDelta({ type: part.type, text: part.text });
  }

  #open(type: Delta["type"]): Exclude<Part, CallPart> | undefined {
    const last = this.parts.at(-1);
    return last?.type === type && last.signature === undefined ? last : undefined;
  }
}

/** A call whose arguments came as text. Broken arguments are never repaired: that would invent an ending. */
export function spelledCall(id: string | undefined, tool: string, spelling: string): CallPart {
  const input = spelling.trim() ? parseObject(spelling) : {};
  return { type: "call", ...(id && { id }), tool, ...(input ? { input } : { input: {}, malformed: spelling }) };
}
