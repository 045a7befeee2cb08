// The plugin of the project under trial. Its tools write down what they do, outside Troupe.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createMachine, defineActor, defineTool, z } from "../../../services/system/index.ts";
import { attemptOf } from "../../simulation/attempts.ts";
import { writeDown } from "../ledger.ts";

const { LEDGER = "", CALL_MARKS = "" } = process.env;
const input = z.object({ n: z.int() });

/** More `+` than `-` shows that the process died with a call running. */
async function marked(work: () => Promise<string>): Promise<string> {
  appendFileSync(CALL_MARKS, "+");
  return work().finally(() => appendFileSync(CALL_MARKS, "-"));
}

/** It takes time on both sides of its effect, so that an unknown outcome may be either. */
function pay({ n }: { n: number }, context: { run: string }): Promise<string> {
  return marked(async () => {
    await sleep(20);
    writeDown(LEDGER, { type: "paid", payment: `${context.run}#${n}`, ...attemptOf(context) });
    return sleep(60, "paid");
  });
}

const entry = z.object({ text: z.string() });

export default [
  defineTool({ name: "pay", description: "Pays", input, run: pay }),
  defineTool({ name: "wire", description: "Pays, if approved", input, approval: true, run: pay }),
  defineTool({ name: "look", description: "Looks", input, readOnly: true, run: () => marked(() => sleep(40, "seen")) }),

  defineActor({
    kind: "tally",
    commands: { "tally.add": entry },
    events: { "tally.added": entry },
    machine: createMachine({}),
  }).with({ decide: (_state, { data }) => [{ type: "tally.added", data }] }),
];
