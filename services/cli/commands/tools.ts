import { GENERATOR } from "../../../commands/generator.ts";
import { Problem } from "../../../commands/problem.ts";
import { suggest } from "../../../commands/suggestion.ts";
import type { JsonObject } from "../../../events/json.ts";
import { loadSettings } from "../../project/settings/settings.ts";
import { openTroupe } from "../../system/troupe.ts";
import type { ListedTool } from "../../toolsets/catalogue.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { currentProject, listedToolSchema } from "../input-schemas.ts";
import { fitted, readJson } from "../json-argument.ts";
import { exposeDotenv } from "../process.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";
import { printTable } from "../terminal/table.ts";

export async function list(name: string | undefined, { json }: { json?: boolean }): Promise<number> {
  exposeDotenv();
  const troupe = await openTroupe({ leavesNoTrace: true });
  const { tools, problems } = await troupe.tools().finally(() => troupe.close());

  for (const warning of [...troupe.warnings, ...problems]) say(`warning: ${warning}`);
  if (name !== undefined) return show(name, tools, json);

  if (json) printJson(tools);
  else printTable(["TOOL", "ORIGIN", "KIND", "DOES"], tools.map(rowOf), "There are no tools.");
  return problems.length > 0 ? EXIT.failed : EXIT.done;
}

export async function call(tool: string, text: string, options: DriveOptions & { id?: string }): Promise<number> {
  const argument = await readJson(text, "The input");

  return drive(options, async (troupe, sending) => {
    const input = (await fitted(argument, () => listedToolSchema(tool, troupe))) as JsonObject;
    return troupe.start({ tool, input, id: options.id }, sending);
  });
}

export function generate(
  words: string[],
  options: DriveOptions & { id?: string; model?: string; maxCost?: number },
): Promise<number> {
  if (!loadSettings(".", process.env).isProject) {
    throw new Problem("invalid", "Plugins are loaded only beside a troupe.yaml, which may be empty. Make one first.");
  }

  const { id, model, maxCost } = options;
  return drive(options, (troupe, sending) =>
    troupe.start({ agent: GENERATOR, task: words.join(" "), id, model, maxCost }, sending),
  );
}

export async function agents({ json }: { json?: boolean }): Promise<number> {
  const project = await currentProject();
  for (const warning of project.warnings) say(`warning: ${warning}`);

  const all = (["agent", "workflow"] as const).flatMap((kind) => {
    const registry = project[`${kind}s`];
    return registry.all.map(({ name, description = "" }) => ({
      name,
      kind,
      origin: registry.originOf(name) ?? "",
      description,
    }));
  });

  if (json) printJson(all);
  else
    printTable(
      ["NAME", "KIND", "ORIGIN", "DOES"],
      all.map(Object.values),
      "There are none. Define one in agents/NAME.yaml, beside a troupe.yaml.",
    );
  return EXIT.done;
}

function show(name: string, tools: ListedTool[], json: boolean | undefined): number {
  const tool = tools.find((each) => each.name === name);
  if (!tool)
    throw new Problem(
      "not_found",
      `There is no tool "${name}".${suggest(
        name,
        tools.map((each) => each.name),
      )}`,
    );

  if (json) printJson(tool);
  else
    print(
      `${name}, from ${tool.origin}: ${kindOf(tool)}\n\n${tool.description}\n\n${JSON.stringify(tool.input, null, 2)}`,
    );
  return EXIT.done;
}

function rowOf(tool: ListedTool): string[] {
  return [tool.name, tool.origin, kindOf(tool), tool.description];
}

function kindOf({ readOnly, repeat, mayAsk }: ListedTool): string {
  return (readOnly ? "reads" : repeat === "safe" ? "repeatable" : "writes") + (mayAsk ? ", may ask" : "");
}
