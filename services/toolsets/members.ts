// A service's tools become tools like any other, on the terms that the settings give.
import { z } from "zod";
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw, Path } from "../../commands/validation.ts";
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

  const offers = picked(members, terms).map((member) => offerOf(toolset, member, terms));
  return new Map(offers.map((offer) => [offer.tool.name, offer]));
}

/** Tools as a run recorded them, on other terms. Those may name tools that the run did not have. */
export function onTerms(
  toolset: string,
  recorded: ToolDefinition[],
  { only, tools = {}, ...rest }: Terms,
): ToolDefinition[] {
  const members = recorded.map((tool) => ({
    ...tool,
    name: tool.name.slice(toolset.length + 1),
    run: async () => null,
  }));

  // The record has only the plain form of each name.
  const terms = {
    ...rest,
    only: only?.map((glob) => glob.split("*").map(plain).join("*")),
    tools: Object.fromEntries(Object.entries(tools).map(([name, own]) => [plain(name), own])),
  };
  return picked(members, terms).map((member) => offerOf(toolset, member, terms).definition);
}

/** The entries of `only` and `tools` that fit none of the members. */
export function idleTerms(members: readonly Member[], { only = [], tools = {} }: Terms): Flaw[] {
  const names = members.map(({ name }) => name);
  const flaw = (path: Path, name: string): Flaw => ({
    path,
    message: `"${String(path[0])}" names "${name}", which is none of its tools.${suggest(name, names)}`,
  });

  return [
    ...only.flatMap((glob, index) => (picked(members, { only: [glob] }).length > 0 ? [] : flaw(["only", index], glob))),
    ...Object.keys(tools).flatMap((name) => (names.includes(name) ? [] : flaw(["tools", name], name))),
  ];
}

function picked(members: readonly Member[], { only }: Terms): Member[] {
  const patterns = only?.map((glob) => new RegExp(`^${glob.split("*").map(literalPattern).join(".*")}$`));
  return members.filter(({ name }) => patterns?.some((pattern) => pattern.test(name)) ?? true);
}

function plain(name: string): string {
  return name.replace(/[^\w.:-]/g, "_").slice(0, 80);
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

  const name = `${toolset}.${plain(member.name)}`;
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
