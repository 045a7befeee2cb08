import type { BareRunEvent } from "../../events/run-event.ts";
import type { Node } from "./node.ts";

export interface Scene {
  /** The run whose event it is. */
  run: Node;
  at: number;
  isCopy: boolean;
  /** The node of one of its calls or steps, made if need be. */
  call(id: string, tool?: string): Node;
  /** A new node below it, which takes the later events of any that had this id. */
  add(id: string, label: string): Node;
}

/** Returns the node that changed, if the change is worth a line of its own. */
export type Change = (event: BareRunEvent, scene: Scene) => Node | undefined;
