import { existsSync } from "node:fs";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { findingsLine } from "../../generator/trial.ts";
import { importer } from "../../project/plugins.ts";
import { loadProject, PLUGIN_MODULES } from "../../system/project.ts";
import { placeOf } from "../../text/place.ts";
import { EXIT, print } from "../terminal/output.ts";

/** The test's default export has a function for each case, which throws to fail. */
export async function testPlugin(name: string): Promise<number> {
  const [file, testFile] = [`plugins/${name}.ts`, `plugins/${name}.test.ts`];
  const missing = [file, testFile].find((path) => !existsSync(path));
  if (missing) throw new Problem("not_found", `There is no ${missing}.`);

  const project = await loadProject({});
  const flaws = project.warnings.filter((warning) => warning.startsWith(file));
  if (flaws.length > 0) throw new Problem("invalid", flaws.join("\n"));

  const tools = project.runnable.filter((tool) => project.tools.originOf(tool.name) === file);
  if (tools.length === 0)
    throw new Problem("invalid", `${file} defines no tool, or there is no troupe.yaml beside plugins/.`);

  const exported = await (await importer(project.dir, PLUGIN_MODULES))(testFile);
  const cases = Object.entries(exported ?? {}).filter(([, test]) => typeof test === "function");
  if (cases.length === 0)
    throw new Problem("invalid", `${testFile}: export its cases by default, as { "name"() { … } }.`);

  let hasFailed = false;
  for (const [title, test] of cases) {
    const failure = await failureOf(test, project.dir);
    print(failure === undefined ? `pass  ${title}` : `FAIL  ${title}\n${failure.replace(/^/gm, "      ")}`);
    hasFailed ||= failure !== undefined;
  }

  if (!hasFailed) print(findingsLine(tools.map(({ name, secrets = [] }) => ({ name, secrets: [...secrets] }))));
  return hasFailed ? EXIT.failed : EXIT.done;
}

async function failureOf(test: () => unknown, dir: string): Promise<string | undefined> {
  try {
    await test();
  } catch (error) {
    return [placeOf(error, dir), messageOf(error)].filter(Boolean).join(": ");
  }
}
