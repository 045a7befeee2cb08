// The commands that look after a cluster. They need only its bus.
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import type { Cluster, DeadLetter } from "../../../infra/cluster/port.ts";
import type { Courier } from "../../cluster/courier.ts";
import { hostsIn } from "../../runs/hosts.ts";
import { closeBase, openBase } from "../../system/base.ts";
import { localTime } from "../../text/figures.ts";
import { exposeDotenv } from "../process.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";
import { table } from "../terminal/table.ts";
import { describe } from "./send.ts";

interface Options {
  json?: boolean;
}

interface DeadLetterOptions extends Options {
  resend?: string[];
  drop?: string[];
}

export function hosts({ json }: Options): Promise<number> {
  return onBus({ skipsDefinitions: true }, async (cluster) => {
    const found = hostsIn(cluster);
    const rows = found.map(({ host, name, status, since, leads, actors }) => {
      return [host, name, status, localTime(since).slice(0, 16), leads.join(","), actors.join(",")];
    });

    if (json) printJson(found);
    else if (rows.length === 0) say("No host is running. Start one with: troupe host");
    else print(table([["HOST", "PROCESS", "STATUS", "SINCE", "LEADS", "ACTORS"], ...rows]));
    return EXIT.done;
  });
}

export function deadLetters({ resend, drop, json }: DeadLetterOptions): Promise<number> {
  return onBus({ skipsDefinitions: !resend }, async (cluster, courier) => {
    const chosen = resend ?? drop;
    if (!chosen) return list(cluster, json);

    const results: object[] = [];
    let status: number = EXIT.done;

    for (const n of await numbersOf(cluster, chosen)) {
      try {
        const letter = resend && (await cluster.deadLetters.get(n));
        const reply = letter && (await courier.offer(letter.command, letter.from));
        await cluster.deadLetters.remove(n);

        results.push({ n, ...(reply ?? { status: "dropped" }) });
        if (!json) print(`${n}: ${reply ? describe(reply) : "Dropped."}`);
      } catch (error) {
        status = EXIT.failed;
        results.push({ n, status: "refused", error: messageOf(error) });
        if (!json) say(`${n}: Kept. ${messageOf(error)}`);
      }
    }

    if (json) printJson(results);
    return status;
  });
}

async function list({ deadLetters: letters }: Cluster, json: boolean | undefined): Promise<number> {
  const found: DeadLetter[] = [];
  for await (const letter of letters.all()) found.push(json ? letter : { ...letter, command: null as never });

  const rows = found.map(({ n, at, refusal: { type = "", to = "", error } }) => [
    `${n}`,
    localTime(at),
    type,
    to,
    error,
  ]);

  if (json) printJson(found);
  else if (rows.length === 0) say("There are no dead letters.");
  else print(table([["N", "AT", "TYPE", "TO", "REASON"], ...rows]));
  return EXIT.done;
}

async function numbersOf({ deadLetters: letters }: Cluster, chosen: string[]): Promise<number[]> {
  const all: number[] = [];
  for await (const { n } of letters.all()) all.push(n);
  if (chosen.includes("all")) return all;

  const unknown = chosen.find((n) => !all.includes(Number(n)));
  if (unknown === undefined) return [...new Set(chosen.map(Number))];
  throw new Problem(
    "not_found",
    `There is no dead letter "${unknown}". Give numbers from "troupe dead-letters", or all.`,
  );
}

async function onBus(
  options: { skipsDefinitions: boolean },
  work: (cluster: Cluster, courier: Courier) => Promise<number>,
): Promise<number> {
  exposeDotenv();
  const base = await openBase(options);

  try {
    if (base.cluster && base.courier) return await work(base.cluster, base.courier);
    throw new Problem(
      "invalid",
      "This command is for a cluster. Set TROUPE_BUS to its address, such as nats://HOST:4222.",
    );
  } finally {
    await closeBase(base);
  }
}
