// The views and the search index must mend themselves. A damaged log must be named, and left as it is.
import { cpSync, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "../../support/cli.ts";
import { alter, DAMAGES, type Damage } from "../../support/damage.ts";
import { agent, BASE } from "../jobs.ts";
import type { Load } from "../load.ts";
import type { Stage } from "../stage.ts";
import type { Trial } from "../trial.ts";

const NAMED = /log\.db: it is damaged/;

const LOG_DAMAGES: Record<string, Damage> = {
  ...DAMAGES,
  "a commit's body": (file) => alter(file, "Pay three times.", "Pay seven times."),
  "a blob": (file) => alter(file, "tick ".repeat(500), "tock ".repeat(500)),
};

export const corruption: Trial = async (stage, load, count) => {
  const { random } = stage;
  const figures = { "copies damaged while running": 0, "copies damaged before a start": 0, "logs damaged": 0 };

  await stage.embed(2);
  await stage.fill();
  load.start(8);

  const documents = [{ source: "policy.md", text: "The policy names a quokka." }];
  await load.customer.send("knowledge.ingest", BASE, { documents });
  await load.probe((customer) => customer.until(() => findsPolicy(load)), "at first");
  await load.probe((customer) => customer.send("tally.add", "first", { text: "tick ".repeat(500) }), "at first");
  await load.probe(agent, "at first");

  // A clean close moves all into the files themselves, so that there is something in them to damage.
  await stage.empty("SIGTERM");

  for (const _ of stage.rounds(count, "damaged copy")) {
    const isRunning = random.chance(0.5);
    if (isRunning) await stage.fill().then(() => sleep(random.below(500)));
    else await stage.empty(random.pick(["SIGKILL", "SIGTERM"]));

    const file = random.pick(["views.db", "search.db"]);
    const [name, damage] = random.pick(Object.entries(DAMAGES));
    damage(stage.data(file), random.next());
    figures[isRunning ? "copies damaged while running" : "copies damaged before a start"]++;

    await stage.fill();
    await load.probe(agent, `after damage to ${file}: ${name}`);
    if (!(await findsPolicy(load))) stage.faults.push(`A search missed after damage to ${file}: ${name}.`);
  }

  for (const [message] of load.customer.errors) {
    if (!/died|closed/.test(message)) stage.faults.push(`A request failed with: ${message}`);
  }

  await stage.empty("SIGTERM");
  for (const [name, damage] of Object.entries(LOG_DAMAGES)) {
    for (const _ of stage.rounds(Math.ceil(count / 25), `damaged log (${name})`)) {
      await damageLog(stage, name, damage);
      figures["logs damaged"]++;
    }
  }
  return { ...figures, "times that a process said it had found a copy damaged": stage.remakes };
};

async function findsPolicy({ customer }: Load): Promise<boolean> {
  return (await customer.ask("search", { base: BASE, query: "quokka" })) === "policy.md";
}

/** It works on a copy of the folder, since the audit needs the log. */
async function damageLog({ root, dir, random, faults }: Stage, name: string, damage: Damage): Promise<void> {
  const copy = join(root, "copy");
  const log = join(copy, ".troupe", "log.db");
  const fail = (what: string): void => void faults.push(`A damaged log (${name}) ${what}`);

  cpSync(dir, copy, { recursive: true });
  damage(log, random.next());
  const bytes = readFileSync(log);

  // Only the doctor reads every page. Whatever comes after it must refuse to write.
  const commands = [["doctor"], ["send", "tally.add", "late", '{"text":"tick"}'], ["run", "--agent", "clerk", "Pay."]];
  for (const args of commands) {
    const { status, stdout, stderr } = await cli(copy, args);
    if (status !== 1 || !NAMED.test(stdout + stderr)) fail(`was not named by ${args[0]}: ${stdout}${stderr}`);
  }

  const hasGrown = existsSync(`${log}-wal`) && statSync(`${log}-wal`).size > 0;
  if (hasGrown || !readFileSync(log).equals(bytes)) fail("was written to.");
  rmSync(copy, { recursive: true });
}
