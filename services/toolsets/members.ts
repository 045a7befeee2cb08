// A service's tools become tools like any other, on the terms that the settings give.
import { z } from "zod";
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { ToolDefinition } from "../../events/definitions.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Member } from "../../infra/toolsets/port.ts";
import type { Terms } from "../project/toolsets/terms.ts";
import { literalPattern } from "../text/literal-pattern.ts";
import type { AnyTool } from "../tools/define.ts";
import { describeTool } from "../tools/describe.ts";

export const USUAL_TIMEOUT = 120_000;
const LONGEST_DESCRIPTION = 4000;

export interface Offer {
  tool: AnyTool;
  definition: ToolDefinition;
}

export function offersOf(toolset: string, members: readonly Member[], terms: Terms): Map<string, Offer> {
  checkGuardsFit(members, terms);

  const patterns = terms.only?.map((glob) => new RegExp(`^${glob.split("*").map(literalPattern).join(".*")}$`));
  const offered = members.filter(({ name }) => patterns?.some((pattern) => pattern.test(name)) ?? true);

  return new Map(offered.map((member) => offerOf(toolset, member, terms)).map((offer) => [offer.tool.name, offer]));
}

/** A misspelt name would leave its tool unguarded. */
function checkGuardsFit(members: readonly Member[], { tools = {} }: Terms): void {
  const names = members.map(({ name }) => name);

  for (const [name, { approval, role, readOnly, repeat }] of Object.entries(tools)) {
    const guards = approval || role !== undefined || readOnly === false || repeat === "never";
    if (guards && !names.includes(name)) {
      throw new Error(`its settings guard the tool "${name}", which it does not have.${suggest(name, names)}`);
    }
  }
}

function offerOf(toolset: string, member: Member, terms: Terms): Offer {
  const own = terms.tools && Object.hasOwn(terms.tools, member.name) ? terms.tools[member.name] : undefined;
  const { readOnly = member.readOnly, repeat, role = terms.role, timeout = terms.timeout ?? USUAL_TIMEOUT } = own ?? {};

  const name = `${toolset}.${member.name.replace(/[^\w.:-]/g, "_").slice(0, 80)}`;
  const usual = terms.approval ?? (role === undefined ? false : "writes");
  const asks = own?.approval ?? (own?.role !== undefined || (usual === "writes" ? !readOnly : usual));

  const tool: AnyTool = {
    defines: "tool",
    name,
    description: member.description.slice(0, LONGEST_DESCRIPTION).toWellFormed() || member.name,
    input: checkerOf(member.input),
    readOnly,
    idempotent: own?.readOnly === false ? undefined : member.idempotent,
    repeat,
    approval: asks && { scope: name, role },
    timeout: `${timeout}ms`,
    run: (input, { key, signal }) => member.run(input, { key, signal }),
  };

  const { $schema: _, ...input } = member.input;
  return { tool, definition: { ...describeTool({ ...tool, input: z.object({}) }, toolset), input } };
}

/** The service gets the arguments as they were given, with no default filled in and nothing dropped. */
function checkerOf(schema: JsonObject): z.ZodType {
  return z.looseObject({}).check(({ value, issues }) => {
    const flaw = schemaFlaw(schema, value as JsonObject);
    const nulls = Object.keys(value).filter((field) => value[field] === null);

    // Naming the nulls lets them be left out, as for any tool.
    for (const path of flaw ? [[], ...nulls.map((field) => [field])] : []) {
      issues.push({ code: "custom", message: flaw ?? "", path, input: value });
    }
  });
}
