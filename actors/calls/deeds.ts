// Work that is tried again must not repeat, unasked, what an earlier try has done.
import type { ToolDefinition } from "../../events/definitions.ts";
import { hash } from "../../events/hash.ts";
import { canonical, type Json } from "../../events/json.ts";
import type { Deed } from "../../events/run.ts";
import { quote } from "../runs/briefs.ts";

const LONGEST_INPUT = 300;
const MOST_QUOTED = 100;

const indexes = new WeakMap<Deed[], Set<number>>();

/** To be safe to repeat is not enough, since another try has another idempotency key. */
export function isDeed(tool: ToolDefinition | undefined): tool is ToolDefinition {
  return tool !== undefined && !tool.readOnly && !tool.idempotent;
}

export function deedOf(tool: string, input: Json): Deed {
  const text = canonical(input);
  return { tool, input: text.slice(0, LONGEST_INPUT).toWellFormed(), print: hash(`${tool} ${text}`) };
}

/** Why a person must agree to a call, if an earlier try made it already. */
export function repeatOf(deeds: Deed[] | undefined, tool: ToolDefinition, input: () => Json): string | undefined {
  if (!deeds?.length || !isDeed(tool)) return undefined;

  const index = indexes.get(deeds) ?? new Set(deeds.map(({ print }) => print));
  indexes.set(deeds, index);
  return index.has(deedOf(tool.name, input()).print) ? "an earlier try already made this very call" : undefined;
}

/** A result that could not be kept still came from a call that ran. */
export function hasRun(error: { code: string } | undefined): boolean {
  return error === undefined || error.code === "output";
}

export function deedsBrief(deeds: Deed[] = []): string | false {
  const latest = deeds.slice(-MOST_QUOTED).map(({ tool, input }) => `${tool} ${input}`);
  const warning = "Earlier tries had already made these calls. Do not repeat one that must happen only once.";

  return deeds.length > 0 && `${warning}\n${quote("calls_already_made", latest)}`;
}
