import { cpSync, existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defaultModels } from "../../models/providers.ts";
import { loadSettings, SERVER_VARIABLES } from "../../project/settings.ts";
import { drive } from "../drive.ts";
import { say, shellWord } from "../terminal/output.ts";

const GOAL = "Find the three largest source files here and write what each does to NOTES.md";
const SCRIPTED = "script/script.yaml";
/** From the built command. */
const EXAMPLE = new URL("../examples/tour", import.meta.url);

export async function tour({ json, preferMyModel }: { json?: boolean; preferMyModel?: boolean }): Promise<number> {
  const settings = preferMyModel ? loadSettings(".", process.env) : undefined;
  const [model = SCRIPTED] = settings ? defaultModels(settings) : [];
  Object.assign(process.env, settings?.env);

  // The tour is no business of the user's cluster.
  for (const variable of SERVER_VARIABLES) delete process.env[variable];

  const dir = mkdtempSync(join(tmpdir(), "troupe-tour-"));
  cpSync(fileURLToPath(EXAMPLE), dir, { recursive: true });

  say(
    model === SCRIPTED
      ? "The model in this tour is SCRIPTED: its replies are read from a file.\nAll else is real: the log, the debate, the tools and the files."
      : `This tour uses your model, ${model}.`,
  );
  say(`It works on a copy of a small project, in ${dir}\n`);

  const status = await drive({ json, dir }, (troupe) => troupe.start({ id: "tour", goal: GOAL, model }));

  const notes = existsSync(join(dir, "NOTES.md")) ? "cat NOTES.md, " : "";
  say(`\nLook around: cd ${shellWord(dir)}, then ${notes}troupe show tour or troupe events tour`);
  return status;
}
