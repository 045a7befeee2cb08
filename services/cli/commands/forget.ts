import { Problem } from "../../../commands/problem.ts";
import type { Forgettable, Forgotten } from "../../erasure/erasure.ts";
import { loadSettings } from "../../project/settings/settings.ts";
import { hasLog } from "../../system/stores.ts";
import { openTroupe, type Troupe } from "../../system/troupe.ts";
import { counted } from "../../text/figures.ts";
import { discardTypedAhead, readLine } from "../terminal/input.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";

const MOST_LISTED = 20;

interface Options {
  subject?: string;
  olderThan?: string;
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export async function forget(run: string | undefined, options: Options): Promise<number> {
  const { yes, dryRun, json } = options;
  const target = targetOf(run, options);
  const log = logName();
  const troupe = await openTroupe({ drives: "none", skipsDefinitions: true, leavesNoTrace: true });

  try {
    if (!yes && !dryRun && !(await isConfirmed(target, troupe, log))) return EXIT.failed;
    const forgotten = await troupe.forget(target, { dryRun });

    if (json) printJson(forgotten);
    else print(describe(forgotten, dryRun ? "This would forget" : "Forgot", log));
    return EXIT.done;
  } finally {
    await troupe.close();
  }
}

function targetOf(run: string | undefined, { subject, olderThan }: Options): Forgettable {
  const given = [
    run,
    subject === undefined ? subject : { subject },
    olderThan === undefined ? olderThan : { olderThan },
  ];
  const [target, ...more] = given.filter((one) => one !== undefined);

  if (target !== undefined && more.length === 0) return target;
  throw new Problem("invalid", "Name one thing to forget: a run, --subject WHO or --older-than AGE.");
}

/** Looking in the wrong place must not pass for an erasure. */
function logName(): string {
  const settings = loadSettings(".", process.env);
  if (hasLog(".", settings)) return settings.env.TROUPE_STORE?.trim() ? "TROUPE_STORE" : ".troupe/";

  throw new Problem("not_found", "Nothing was forgotten: this folder has no log, and TROUPE_STORE names none.");
}

async function isConfirmed(target: Forgettable, troupe: Troupe, log: string): Promise<boolean> {
  say(describe(await troupe.forget(target, { dryRun: true }), "This would forget", log));

  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new Problem("invalid", "Nothing was forgotten, because there is no terminal to ask at. Add --yes.");
  }

  await discardTypedAhead();
  const answer = await readLine("It cannot be undone. Go on? [y/N] ", new AbortController().signal);
  const isYes = /^y(es)?$/i.test(answer?.trim() ?? "");

  if (!isYes) say("Nothing was forgotten.");
  return isYes;
}

function describe({ runs, actors, memories, outOfReach }: Forgotten, verb: string, log: string): string {
  const counts = [
    runs.length > 0 && counted(runs.length, "run"),
    actors.length > 0 && counted(actors.length, "actor"),
    memories > 0 && counted(memories, "memory", "memories"),
  ];
  const ids = [...runs, ...actors];

  const lines = [
    counts.some(Boolean)
      ? `${verb} ${counts.filter(Boolean).join(" and ")}.`
      : `The log in ${log} holds nothing of that.`,
    ...ids.slice(0, MOST_LISTED).map((id) => `  ${id}`),
    ids.length > MOST_LISTED && `  and ${ids.length - MOST_LISTED} more, which --json lists`,
    outOfReach.length > 0 && "Out of reach:",
    ...outOfReach.map((note) => `  - ${note}`),
  ];
  return lines.filter(Boolean).join("\n");
}
