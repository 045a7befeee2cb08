// Judges messages as a stranger would: from the written files alone, with no zod.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";

export const COMMITTED = "docs/contracts";

export function filesIn(dir: string): Record<string, string> {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".json"));
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(dir, path), "utf8")]));
}

/** Gives what is wrong with a message, by the contract with a name such as `events/agent.started`. */
export function validatorOf(dir: string) {
  const ajv = new Ajv({ strictTypes: false });

  for (const [path, text] of Object.entries(filesIn(dir))) {
    if (path !== "asyncapi.json") ajv.addSchema(JSON.parse(text), `file:///${path}`);
  }

  return (name: string, message: unknown): string[] =>
    ajv.validate(`file:///${name}.json`, message) ? [] : [`${name}: ${ajv.errorsText(ajv.errors, { dataVar: "" })}`];
}
