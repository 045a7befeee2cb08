import { needsPerson, type Question } from "../../services/runs/waits.ts";
import type { Client } from "./client.ts";
import { labelOf } from "./tools.ts";

const ASKS = /^(approval\.requested|outcome\.unknown|budget\.reached|agent\.budget\.reached)$/;

/** Answers every request that a host shows, and tells the truth, for as long as the simulation goes on. */
export async function attend(client: Client) {
  const { journal } = client.world;
  const answering = new Set<string>();

  // Like one who has a webhook, the person looks when something is asked, and until nothing is left.
  for (let seen = 0; ; ) {
    await journal.until(() => journal.events(ASKS).length > seen);
    await client.pause(700);

    const asked = journal.events(ASKS).length;
    const runs = await client.try(({ troupe }) => troupe.runs());
    if (runs instanceof Error) continue;

    const open = runs.flatMap(({ id, waiting }) =>
      waiting.filter(needsPerson).flatMap((wait) => (wait.kind === "message" ? [] : { id, wait })),
    );
    if (open.length === 0) seen = asked;

    for (const { id, wait } of open.filter((each) => !answering.has(each.id + each.wait.id))) {
      answering.add(id + wait.id);
      void client.offer({ to: id, ...answerTo(wait, client) }).then(() => answering.delete(id + wait.id));
    }
  }
}

function answerTo(wait: Question, { world: { executions, random, journal } }: Client) {
  if (wait.kind === "budget") return { type: "run.fund", data: { maxCost: wait.maxCost + 2 } };
  if (wait.kind !== "unknown") return { type: "run.approve", data: { request: wait.id } };

  const label = labelOf(wait.run, wait.input as { label: string });
  const otherwise = journal.stateOf(wait.run) === "cancelling" || random.chance(0.2) ? "failed" : "retry";
  const as = executions.some((execution) => execution.label === label) ? "done" : otherwise;
  return { type: "run.resolve", data: { request: wait.id, as, output: label } };
}
