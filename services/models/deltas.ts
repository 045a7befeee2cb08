import { addresseeOf } from "../../events/address.ts";

/** A piece of a reply that is still being written. It is not in the log: the committed reply replaces it. */
export interface Delta {
  stream: string;
  /** The call that it belongs to. A new effect or attempt starts the text again. */
  effect: string;
  attempt: number;
  type: "text" | "thinking";
  /** How many characters of this type came before it, so that a gap can be seen. */
  offset: number;
  text: string;
}

/** The bus topic that carries the deltas of the tree that a stream is in. */
export function deltasOf(stream: string): string {
  return `deltas:${addresseeOf(stream)}`;
}
