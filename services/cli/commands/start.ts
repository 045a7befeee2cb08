import { Problem } from "../../../commands/problem.ts";
import type { StartOptions } from "../../../commands/start.ts";
import type { Json } from "../../../events/json.ts";
import type { Priority } from "../../../events/run.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { readImage } from "../images.ts";
import { currentProject, workflowSchema } from "../input-schemas.ts";
import { fitted, readJson } from "../json-argument.ts";

interface Options extends DriveOptions {
  agent?: string;
  workflow?: string;
  input?: string;
  debate?: "auto" | "always";
  id?: string;
  model?: string;
  allow?: string[];
  subject?: string;
  maxCost?: number;
  priority?: Priority;
  image?: string[];
}

export async function start([text, ...more]: string[], options: Options): Promise<number> {
  if (more.length > 0) throw wrong(`Put quotes round it: troupe run "${[text, ...more].join(" ")}"`);

  const { id, model, allow, subject, maxCost, priority } = options;
  const what = await subjectOf(text, options);

  return drive(options, (troupe, sending) =>
    troupe.start({ ...what, id, model, allow, subject, maxCost, priority }, sending),
  );
}

async function subjectOf(
  text: string | undefined,
  { agent, workflow, input, debate, image }: Options,
): Promise<StartOptions> {
  if (image && agent === undefined) throw wrong("--image goes with --agent NAME.");

  if (workflow !== undefined) {
    if (text !== undefined) throw wrong("A workflow takes --input JSON, and no goal.");
    return { workflow, input: input === undefined ? {} : await inputFor(workflow, input) };
  }

  if (input !== undefined) throw wrong("--input goes with --workflow NAME.");
  if (!text?.trim()) throw wrong(`Say what to do: troupe run ${agent ? '--agent NAME "TASK"' : '"GOAL"'}`);
  return agent === undefined ? { goal: text, debate } : { agent, task: text, images: image?.map(readImage) };
}

async function inputFor(workflow: string, given: string): Promise<Json> {
  return fitted(await readJson(given, "--input"), async () => workflowSchema(workflow, await currentProject()));
}

function wrong(message: string): Problem {
  return new Problem("invalid", message);
}
