import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { importer } from "../../project/plugins/plugins.ts";
import { loadProject, PLUGIN_MODULES } from "../../system/project.ts";
import { placeOf } from "../../text/place.ts";
import { sendStraysTo } from "../strays.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";

/** The test's default export has a function for each case, which throws to fail. */
export async function testPlugin(name: string, { json }: { json?: boolean }): Promise<number> {
  const [file, testFile] = [`plugins/${name}.ts`, `plugins/${name}.test.ts`];
  const missing = [file, testFile].find((path) => !existsSync(path));
  if (missing) throw new Problem("not_found", `There is no ${missing}.`);

  const strays: string[] = [];
  sendStraysTo((error, place) => strays.push(`${place}: ${messageOf(error)}`));

  const project = await loadProject({});
  await setImmediate();

  const flaws = [...project.warnings, ...strays].filter((flaw) => flaw.startsWith(file));
  if (flaws.length > 0) throw new Problem("invalid", flaws.join("\n"));

  const tools = project.runnable.filter((tool) => project.tools.originOf(tool.name) === file);
  if (tools.length === 0)
    throw new Problem("invalid", `${file} defines no tool, or there is no troupe.yaml beside plugins/.`);

  const exported = await (await importer(project.dir, PLUGIN_MODULES))(testFile);
  const cases = Object.entries(exported ?? {}).filter(([, test]) => typeof test === "function");
  if (cases.length === 0)
    throw new Problem("invalid", `${testFile}: export its cases by default, as { "name"() { … } }.`);

  const tell = json ? say : print;
  let failures = 0;

  for (const [title, test] of cases) {
    const failure = await failureOf(test, project.dir);
    tell(failure === undefined ? `pass  ${title}` : `FAIL  ${title}\n${failure.replace(/^/gm, "      ")}`);
    if (failure !== undefined) failures++;
  }

  if (json) printJson({ passed: failures === 0, tools: tools.map(({ name, secrets = [] }) => ({ name, secrets })) });
  else print(`${cases.length - failures} of ${cases.length} passed.`);

  return failures > 0 ? EXIT.failed : EXIT.done;
}

/** An error that nothing catches fails the case too, such as an assertion in a stand-in's handler. */
async function failureOf(test: () => unknown, dir: string): Promise<string | undefined> {
  try {
    await new Promise((resolve, reject) => {
      sendStraysTo(reject);
      // Node reports a promise that was left to reject only at the end of the turn.
      Promise.resolve(test())
        .then(() => setImmediate())
        .then(resolve, reject);
    });
  } catch (error) {
    return [placeOf(error, dir), messageOf(error)].filter(Boolean).join(": ");
  }
}
