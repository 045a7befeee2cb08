// What a tool's code is given besides its arguments.
import { join } from "node:path";
import type { Call } from "../../commands/letter.ts";
import type { ToolRequest } from "../../commands/tool.ts";
import { idOf, rootOf } from "../../events/address.ts";
import type { ToolContext } from "./define.ts";

const CALL = Symbol("call");
const CONTROLLER = Symbol("controller");

/**
 * Node makes a signal only when it is asked for, and making one is slow. All contexts share this getter: one of
 * its own would keep each call's data in memory until a full collection.
 */
const SIGNAL: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: { [CONTROLLER]: AbortController }) {
    return this[CONTROLLER].signal;
  },
};

export function contextFor(
  call: Call<ToolRequest>,
  controller: AbortController,
  dir: string,
  secrets: Readonly<Record<string, string>>,
): ToolContext<string> {
  const { approved, allow, workspace, undoes, caller } = call.input;

  const context: Omit<ToolContext<string>, "signal"> & Record<typeof CALL | typeof CONTROLLER, unknown> = {
    key: call.key,
    subject: call.subject,
    agent: caller?.agent,
    run: undoes?.run ?? idOf(rootOf(call.stream)),
    approved,
    allow,
    dir: workspace?.dir === undefined ? dir : join(dir, workspace.dir),
    protect: workspace?.protect ?? [],
    secrets,
    [CALL]: call,
    [CONTROLLER]: controller,
  };
  return Object.defineProperty(context, "signal", SIGNAL) as typeof context & { signal: AbortSignal };
}

/** The call that a context was made for, which only Troupe's own tools have any need of. */
export function callOf(context: ToolContext): Call<ToolRequest> {
  return Reflect.get(context, CALL);
}
