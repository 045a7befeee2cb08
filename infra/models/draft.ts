import type { CallPart, Part } from "../../events/model.ts";
import { parseObject } from "./parse-object.ts";
import type { Delta } from "./port.ts";

/** About a million tokens. */
const MOST_CHARACTERS = 4_000_000;
export const MOST_CALLS = 1000;

/** The parts of a reply as they arrive. Whoever watches sees each piece of text at once. */
export class Draft {
  readonly parts: Part[] = [];
  readonly #onDelta: (delta: Delta) => void;
  readonly #giveUp: (limit: string) => void;
  #characters = 0;
  #calls = 0;

  /** `giveUp` is called, and should throw, once the reply is over a limit. */
  constructor(onDelta: (delta: Delta) => void, giveUp: (limit: string) => void = () => {}) {
    this.#onDelta = onDelta;
    this.#giveUp = giveUp;
  }

  /** Continues the last part, unless that is of another type or has been signed. */
  write(type: Delta["type"], text: string | null | undefined): void {
    if (!text) return;

    const open = this.#open(type);
    if (open) open.text += text;
    else this.parts.push({ type, text });

    this.#show({ type, text });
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
    if (part.type !== "call" && part.text) this.#show({ type: part.type, text: part.text });
    if (part.type === "call" && ++this.#calls > MOST_CALLS) this.#giveUp("1,000 calls");
  }

  #show(delta: Delta): void {
    this.#characters += delta.text.length;
    if (this.#characters > MOST_CHARACTERS) this.#giveUp("4 million characters");

    this.#onDelta(delta);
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
