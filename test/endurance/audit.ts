// Holds what Troupe has on record against the ledger.
import { isDeepStrictEqual } from "node:util";
import { commitPosition } from "../../events/envelope.ts";
import { CORE } from "../../services/projections/core.ts";
import { baseCollection } from "../../services/search/changes.ts";
import { createServices, type Services } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { BASE, DOCUMENTS } from "./jobs.ts";
import type { Acknowledged, Entry } from "./ledger.ts";
import { checkPayments } from "./payments.ts";

/** The event that each command must lead to, once. */
const PROOFS: Record<string, string> = {
  "agent.start": "agent.started",
  "workflow.start": "workflow.started",
  "run.approve": "approval.granted",
  "run.say": "question.answered",
  "run.resolve": "outcome.resolved",
  "tally.add": "tally.added",
  "knowledge.ingest": "knowledge.requested",
};

export interface Audit {
  figures: Record<string, number>;
  /** For each payment that was made again because a person said so. */
  evidence: string[];
  /** Each list names its cases, and must be empty. */
  failures: Record<string, string[]>;
}

/** Nothing may be at work meanwhile. */
export async function audit(dir: string, env: Record<string, string>, entries: readonly Entry[]): Promise<Audit> {
  const services = await createServices({ dir, env, drives: "none", skipsDefinitions: true });
  const troupe = new Troupe(services, "audit");

  try {
    const record = await readRecord(troupe);
    const commands = checkCommands(entries, record);
    const payments = await checkPayments(entries, services.log);
    const runs = await troupe.runs();

    return {
      figures: {
        events: record.events,
        runs: runs.length,
        "acknowledged commands": commands.count,
        "unsafe calls made": payments.count,
        "unknown outcomes": record.unknown,
        "unsafe calls made again because a person said so": payments.excused.length,
        "unsafe calls given up unmade after ten deaths": payments.givenUp.length,
      },
      evidence: payments.excused,
      failures: {
        "acknowledged commands lost": commands.lost,
        "commands applied twice": commands.twice,
        "unsafe calls repeated": payments.repeated,
        "unsafe calls that the log never started": payments.unstarted,
        "unsafe calls skipped": payments.skipped,
        "runs that never completed": runs.flatMap(({ id, status }) =>
          status === "completed" ? [] : `${id} ${status}`,
        ),
        "views that differ from a rebuild": await changedByRebuild(troupe, services),
      },
    };
  } finally {
    await troupe.close();
  }
}

async function readRecord(troupe: Troupe) {
  const proofs = new Set(Object.values(PROOFS));
  const record = { events: 0, unknown: 0, erased: new Set<string>(), positions: new Map<string, string[]>() };

  for await (const { type, causationId, correlationId, position } of troupe.events({ until: "now" })) {
    record.events++;
    if (type === "outcome.unknown") record.unknown++;
    if (type === "actor.erased") record.erased.add(correlationId);
    if (!proofs.has(type)) continue;

    const key = `${causationId} ${type}`;
    record.positions.set(key, [...(record.positions.get(key) ?? []), commitPosition(position)]);
  }
  return record;
}

/** A command must stand where its receipt says. Otherwise sending it again would hide that it had been lost. */
function checkCommands(entries: readonly Entry[], { positions, erased }: Awaited<ReturnType<typeof readRecord>>) {
  const forgotten = new Set(entries.flatMap((entry) => (entry.type === "forgotten" ? entry.run : [])));
  const receipts = entries.filter((entry): entry is Acknowledged => entry.type === "acknowledged");
  const [lost, twice] = [new Set<string>(), new Set<string>()];

  for (const { command, position } of receipts) {
    const found = positions.get(`${command.id} ${PROOFS[command.type]}`) ?? [];
    const name = `${command.id} (${command.type} to ${command.to})`;

    if (!found.includes(position) && !forgotten.has(command.to)) lost.add(name);
    if (found.length > 1) twice.add(name);
  }
  for (const run of forgotten) if (!erased.has(run)) lost.add(`forget ${run}`);

  return { count: new Set(receipts.map(({ command }) => command.id)).size, lost: [...lost], twice: [...twice] };
}

async function changedByRebuild(troupe: Troupe, services: Services): Promise<string[]> {
  const kept = await dump(services);
  await troupe.rebuild();
  const rebuilt = await dump(services);

  return [...kept].flatMap(([name, rows]) => (isDeepStrictEqual(rows, rebuilt.get(name)) ? [] : name));
}

async function dump({ projector, indexer }: Services): Promise<Map<string, unknown>> {
  const tables = new Map<string, unknown>();

  await projector.catchUp();
  for (const table of CORE.tables) tables.set(table.name, await projector.select(table, { orderBy: "id" }));

  const scope = { collection: baseCollection(BASE), limit: 2 * DOCUMENTS };
  const passages = await indexer.read(async (index) => {
    const hits = await index.keyword("refund", scope);
    return index.passages(
      scope.collection,
      hits.toSorted((a, b) => a.source.localeCompare(b.source)),
    );
  });
  return tables.set("the search index", passages);
}
