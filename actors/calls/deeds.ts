// Work that is tried again must not repeat, unasked, what an earlier try has done.
import type { ToolDefinition } from "../../events/definitions.ts";
import { canonical, type Json, mapLeaves } from "../../events/json.ts";
import type { Deed } from "../../events/run.ts";
import { quote } from "../runs/briefs.ts";

/** Of each argument of a call that was already made. */
const MOST_QUOTED = 300;

const indexes = new WeakMap<Deed[], Set<string>>();

/** Why a person must agree to a call, if an earlier try made it already. */
export function repeatOf(deeds: Deed[] | undefined, tool: ToolDefinition, input: () => Json): string | undefined {
  if (!deeds?.length || tool.repeat === "safe") return undefined;

  const index = indexes.get(deeds) ?? new Set(deeds.map(canonical));
  indexes.set(deeds, index);
  return index.has(canonical({ tool: tool.name, input: input() }))
    ? "an earlier try already made this very call, and then failed"
    : undefined;
}

/** A result that could not be kept still came from a call that ran. */
export function hasRun(error: { code: string } | undefined): boolean {
  return error === undefined || error.code === "output";
}

export function deedsBrief(deeds: Deed[] = []): string | false {
  const shortened = mapLeaves(deeds, (leaf) => (typeof leaf === "string" ? leaf.slice(0, MOST_QUOTED) : leaf));
  return (
    deeds.length > 0 &&
    `Earlier tries had already made these calls. Do not repeat them.\n${quote("calls_already_made", shortened)}`
  );
}
