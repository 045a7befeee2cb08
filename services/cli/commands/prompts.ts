import { Problem } from "../../../commands/problem.ts";
import type { Prompts } from "../../project/prompts.ts";
import { loadProject } from "../../system/project.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";
import { table } from "../terminal/table.ts";

interface Entry {
  name: string;
  origin: string;
  version: string | null;
  description: string | null;
  error: string | null;
}

export async function prompts(
  name: string | undefined,
  options: { json?: boolean; builtIn?: boolean },
): Promise<number> {
  const project = await loadProject({ skipsDefinitions: true });
  if (!options.builtIn) project.loadPrompts();
  for (const warning of project.warnings) say(`warning: ${warning}`);

  if (name !== undefined) {
    const { text } = project.prompts.source(project.prompts.placeOf(name));

    if (options.json) printJson({ ...entryOf(name, project.prompts), source: text });
    else print(text.replace(/\n$/, ""));
    return EXIT.done;
  }

  const entries = project.prompts.names.map((each) => entryOf(each, project.prompts));

  if (options.json) printJson(entries);
  else print(table([["PROMPT", "VERSION", "FROM", "DESCRIPTION"], ...entries.map(rowOf)]));
  return EXIT.done;
}

function entryOf(name: string, library: Prompts): Entry {
  const origin = library.placeOf(name).path ?? "built-in";

  try {
    const { version, description = null } = library.get(name);
    return { name, origin, version, description, error: null };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { name, origin, version: null, description: null, error: error.message };
  }
}

function rowOf({ name, version, origin, description }: Entry): string[] {
  return [name, version ?? "broken", origin, description ?? ""];
}
