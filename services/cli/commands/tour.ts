import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defaultModels } from "../../models/providers.ts";
import { loadSettings } from "../../project/settings/settings.ts";
import { interruption } from "../process.ts";
import { read } from "../read-only.ts";
import { templateFolder } from "../templates.ts";
import { EXIT, print, printJson, say, shellWord } from "../terminal/output.ts";
import { resultText } from "../terminal/summary.ts";
import { approval, goal, RUN, replay, search } from "../tour/chapters.ts";
import { Detour, Guide } from "../tour/guide.ts";

const SCRIPTED = `The model in this tour is SCRIPTED: its replies are read from a file.
All else is real: the log, the debate, the kill, the tools and the search.`;

export async function tour({ json, preferMyModel }: { json?: boolean; preferMyModel?: boolean }): Promise<number> {
  const model = setUpEnvironment(preferMyModel);
  const dir = mkdtempSync(join(tmpdir(), "troupe-tour-"));
  cpSync(templateFolder("tour"), dir, { recursive: true });

  say(model ? `This tour uses your model, ${model}.` : SCRIPTED);
  say(`It works on a copy of a small project, in ${dir}`);

  const status = await conduct(new Guide(dir, interruption("\nStopped.")));
  const summary = await read(async (troupe) => (await troupe.runs()).find(({ id }) => id === RUN), { dir });

  say("");
  if (summary) say(`Look around:     cd ${shellWord(dir)}, then troupe show ${RUN} or troupe serve`);
  say("Start your own:  troupe init");

  // A terminal has shown the result already.
  if (json) printJson(summary ?? null);
  else if (summary?.status === "completed" && !process.stdout.isTTY) print(resultText(summary) ?? "");
  return status;
}

async function conduct(guide: Guide): Promise<number> {
  try {
    for (const chapter of [goal, search, approval, replay]) await chapter(guide);
    return EXIT.done;
  } catch (error) {
    if (guide.signal.aborted) return EXIT.interrupted;
    if (error instanceof Detour) return error.status;
    throw error;
  }
}

/** The tour is no business of the user's cluster, webhook or embeddings. Gives their model, if it is to be used. */
function setUpEnvironment(prefersTheirs = false): string | undefined {
  const settings = prefersTheirs ? loadSettings(".", process.env) : undefined;
  const [model] = settings ? defaultModels(settings) : [];
  Object.assign(process.env, settings?.env);

  for (const name of Object.keys(process.env)) if (/^TROUPE_(?!LOG)/.test(name)) delete process.env[name];
  if (model) process.env.TROUPE_MODEL = model;
  return model;
}
