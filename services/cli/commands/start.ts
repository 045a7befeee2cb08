import { Problem } from "../../../commands/problem.ts";
import type { Priority } from "../../../events/run.ts";
import type { StartOptions } from "../../system/troupe.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { readImage } from "../images.ts";
import { jsonFrom } from "../terminal/input.ts";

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

export function start([text, ...more]: string[], options: Options): Promise<number> {
  if (more.length > 0) throw wrong(`Put quotes round it: troupe run "${[text, ...more].join(" ")}"`);

  const { id, model, allow, subject, maxCost, priority } = options;
  const what = subjectOf(text, options);

  return drive(options, (troupe, sending) =>
    troupe.start({ ...what, id, model, allow, subject, maxCost, priority }, sending),
  );
}

function subjectOf(text: string | undefined, { agent, workflow, input, debate, image }: Options): StartOptions {
  if (image && agent === undefined) throw wrong("--image goes with --agent NAME.");

  if (workflow !== undefined) {
    if (text !== undefined) throw wrong("A workflow takes --input JSON, and no goal.");
    return { workflow, input: input === undefined ? {} : jsonFrom(input, "--input") };
  }

  if (input !== undefined) throw wrong("--input goes with --workflow NAME.");
  if (!text?.trim()) throw wrong(`Say what to do: troupe run ${agent ? '--agent NAME "TASK"' : '"GOAL"'}`);
  return agent === undefined ? { goal: text, debate } : { agent, task: text, images: image?.map(readImage) };
}

function wrong(message: string): Problem {
  return new Problem("invalid", message);
}
