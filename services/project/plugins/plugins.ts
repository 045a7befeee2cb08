import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Jiti from "jiti";
import type { Actor } from "../../../actors/define.ts";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { placeOf } from "../../text/place.ts";
import type { AnyTool } from "../../tools/define.ts";
import type { Agent } from "../agents.ts";
import type { Workflow } from "../builder/flow.ts";
import { tryDataFolder } from "../folder/data-folder.ts";
import { readSource } from "../folder/source.ts";
import type { ProviderDefinition } from "../providers.ts";
import { compiler } from "./compiler.ts";
import type { Adapter, MetricSink } from "./extensions.ts";
import type { ProjectionDefinition } from "./projections.ts";

/** What a plugin may export. */
export type Definition =
  AnyTool | Agent | Workflow | Actor | ProviderDefinition | ProjectionDefinition | Adapter | MetricSink;

export const DEFINERS =
  "defineTool, defineAgent, defineWorkflow, defineActor, defineProvider, defineProjection, defineAdapter or defineMetricSink";

/** Gives the default export of a file in the folder, or of a package that is installed there. */
export type Importer = (name: string) => Promise<unknown>;

const IN_FOLDER = "plugins/";
const LOAD_SECONDS = 30;

/**
 * Loads TypeScript and JavaScript as they stand. `modules` can be imported even where there is no node_modules.
 * A file is run once in a process, and again only if it, or any that it may import, is among the `changed`.
 */
export async function importer(
  dir: string,
  modules: Record<string, unknown>,
  changed: string[] = [],
): Promise<Importer> {
  // An `import` would have Node scan all of its source for names first.
  const { createJiti }: typeof Jiti = createRequire(import.meta.url)("jiti");
  const folder = tryDataFolder(dir);
  const settings = {
    virtualModules: modules,
    fsCache: folder !== undefined && join(folder, "cache"),
    moduleCache: true,
    transform: compiler(Object.keys(modules), createJiti(dir, { fsCache: false })),
  };
  const jiti = createJiti(join(dir, "troupe.yaml"), settings);

  // From the top, the project's own package.json, which any tool may write, could claim a package's name.
  const packages = createJiti(join(dir, "node_modules", "troupe.yaml"), settings);

  for (const path of staleAmong(Object.keys(jiti.cache), dir, changed)) delete jiti.cache[path];

  async function load(name: string): Promise<unknown> {
    const filename = join(dir, name);
    if (!name.startsWith(IN_FOLDER)) return packages.import(name, { default: true });

    // Node would keep its own copy of a module that it had loaded itself, for good.
    const options = { filename, async: true, forceTranspile: true };
    const loaded = jiti.cache[filename]?.exports ?? (await jiti.evalModule(readSource(dir, name).text, options));
    return loaded?.default ?? loaded;
  }

  return (name) =>
    inTime(load(name)).catch((error: unknown) => {
      delete jiti.cache[join(dir, name)];
      throw new Problem("invalid", `${placeOf(error, dir) ?? name}: ${reasonOf(error, name)}`, { cause: error });
    });
}

export async function definitionsIn(name: string, load: Importer): Promise<Definition[]> {
  const definitions = [await load(name)].flat();
  if (definitions.every(isDefinition)) return definitions;

  const remedy = `Export the result of ${DEFINERS}, or a list of them.`;
  throw new Problem("invalid", `${name}:1: its default export is not a definition. ${remedy}`);
}

function inTime(loading: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const late = new Error(`it did not finish loading in ${LOAD_SECONDS} seconds. Open connections on first use.`);
    const timer = setTimeout(() => reject(late), LOAD_SECONDS * 1000);
    loading.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Nothing records who imports whom, so a change to any file that has been loaded makes all in the folder stale, and
 * the project's other TypeScript too. Nothing watches that, so a new or mended plugin may need it afresh as well.
 */
function staleAmong(cached: string[], dir: string, changed: string[]): string[] {
  const folder = join(dir, IN_FOLDER);
  const own = cached.filter((path) => path.startsWith(join(dir, "/")) && !path.includes("node_modules", dir.length));

  const inside = own.filter((path) => path.startsWith(folder));
  const outside = own.filter((path) => !path.startsWith(folder) && /\.[cm]?ts$/.test(path));

  const matters = (file: string): boolean =>
    inside.includes(join(dir, file)) || (outside.length > 0 && file.startsWith(IN_FOLDER));
  return changed.some(matters) ? [...inside, ...outside] : [];
}

export function isDefinition(value: unknown): value is Definition {
  const defines: unknown = typeof value === "object" && value !== null && Reflect.get(value, "defines");
  return ["tool", "agent", "workflow", "actor", "provider", "projection", "adapter", "sink"].includes(String(defines));
}

function reasonOf(error: unknown, name: string): string {
  if (messageOf(error).startsWith(`Cannot find module '${name}'`))
    return `it is not installed. Run: npm install ${name}`;
  return (messageOf(error).split("\n")[0] ?? "").trim();
}
