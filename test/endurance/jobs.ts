// The kinds of work. Each resolves once it has been seen through.
import type { Customer } from "./customer.ts";
import type { Stage } from "./stage.ts";

export type Job<Result = unknown> = (customer: Customer, stage: Stage) => Promise<Result>;

/** A base's state lists its documents, so they are written over and not piled up. */
export const DOCUMENTS = 20;
export const BASE = "handbook";

const RUNS = {
  agent: { agent: "payer", task: "Pay three times." },
  workflow: { workflow: "order", input: { items: [1, 2, 3] } },
};

async function run(kind: keyof typeof RUNS, customer: Customer, { ledger, random }: Stage, isWatched = false) {
  const id = customer.newId(kind);
  await customer.send(`${kind}.start`, id, RUNS[kind]);

  const watching = isWatched && customer.ask("follow", { id, most: 1 + random.below(20) });
  const [{ status, error }] = await Promise.all([customer.attend(id), watching]);
  if (status !== "completed") throw new Error(`${id} is ${status}: ${error}`);

  for (const n of [1, 2, 3]) ledger.write({ type: "owed", payment: `${id}#${n}` });
  return id;
}

/** Three payments, an approval and a question. It has no timer. */
export const agent: Job<string> = (customer, stage) => run("agent", customer, stage);

/** Three payments, a fan, a timer, an approval and a child. */
export const workflow: Job = (customer, stage) => run("workflow", customer, stage);

export const watched: Job = (customer, stage) => run(stage.random.pick(["agent", "workflow"]), customer, stage, true);

export const forgotten: Job = async (customer, stage) => {
  const id = await run("workflow", customer, stage);
  await customer.ask("forget", id);
  stage.ledger.write({ type: "forgotten", run: id });
};

/** Commands race each other to one actor of the project's own. Some are large enough to be blobs. */
export const tally: Job = (customer, { random }) => {
  const id = customer.newId("tally");
  const add = () => customer.send("tally.add", id, { text: "tick ".repeat(random.pick([1, 1, 1, 500])) });
  return Promise.all([add(), add(), add()]);
};

const beingWritten = new Set<string>();

/** Writes a document, and searches until its new word is found. */
export const knowledge: Job = async (customer, { random }) => {
  const source = `${random.below(DOCUMENTS)}.md`;
  if (beingWritten.has(source)) return;
  beingWritten.add(source);

  const word = customer.newId("word").replace("-", "");
  await customer.send("knowledge.ingest", BASE, { documents: [{ source, text: `A refund needs ${word}.` }] });
  await customer.until(async () => (await customer.ask("search", { base: BASE, query: word })) === source);
  beingWritten.delete(source);
};

export const MIX = [agent, agent, agent, workflow, workflow, workflow, watched, tally, tally, knowledge];
