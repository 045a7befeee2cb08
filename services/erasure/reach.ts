// Where an erased run's text may still be. Only what applies is named.
import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import { RECALL_TOOL } from "../../commands/memory.ts";
import { idOf } from "../../events/address.ts";
import { RUNS, type RunRow } from "../projections/runs.ts";
import type { Parts } from "./parts.ts";
import type { Plan } from "./plan.ts";

const MOST_NAMED = 20;
/** Built-in tools that keep nothing of what they are sent. */
const LOCAL_READERS = ["read_file", "list_files", "search_files", SEARCH_TOOL, RECALL_TOOL];

/** It reads the runs' rows, so it comes before the erasure. */
export async function outOfReach({ roots, buried, strays }: Plan, parts: Parts): Promise<string[]> {
  const mixed = strays.length > 0 && `These also hold runs of that subject. Forget each as a whole: ${named(strays)}.`;
  if (roots.length + buried.length === 0) return mixed ? [mixed] : [];

  const runs: RunRow[] = [];
  for (const { stream, kind } of roots) {
    if (kind !== "memory") runs.push(...(await parts.projector.select(RUNS, { where: { root: stream } })));
  }

  const hasMemories = roots.some(({ kind }) => kind === "memory");
  const notes = [
    mixed,
    ...aboutRuns(runs),
    hasMemories && "Any run that is kept, and recalled one of these memories, has it in its own history.",
    ...aboutServices(runs, hasMemories, parts),
    ...aboutStores(parts),
    "Backups, exports and their imports, and whatever was printed or logged.",
  ];
  return notes.filter((note) => note !== false);
}

function aboutRuns(runs: RunRow[]): (string | false)[] {
  const ids = new Set(runs.map(({ id }) => id));
  const originals = runs.flatMap(({ fork_of }) => (fork_of === null || ids.has(fork_of) ? [] : idOf(fork_of)));
  const tools = runs.flatMap((run) => Object.keys(run.tools)).filter((tool) => !LOCAL_READERS.includes(tool));
  const worktrees = runs.flatMap(({ worktree }) => (worktree ? `${worktree.dir} (branch ${worktree.branch})` : []));

  return [
    originals.length > 0 && `A fork shares its beginning with its original, which is kept: ${named(originals)}.`,
    tools.length > 0 && `Whatever these tools were sent or did, which can no longer be undone: ${named(tools)}.`,
    worktrees.length > 0 && `These worktrees, which git can remove: ${named(worktrees)}.`,
  ];
}

function aboutServices(runs: RunRow[], hasMemories: boolean, { project: { settings } }: Parts): (string | false)[] {
  const agents = runs.filter(({ kind }) => kind === "agent");
  const wasSent = agents.length > 0 || (hasMemories && settings.embedding !== undefined);

  return [
    wasSent && "The providers of models keep what they were sent, on their own terms.",
    agents.some(({ errors }) => errors.length > 0) &&
      "If a provider's error quoted a request, that is still in the history of the model's health.",
    runs.length > 0 && settings.webhook !== undefined && "The webhook has what it was told.",
  ];
}

function aboutStores({ project, views, cluster, hasOldLog }: Parts): (string | false)[] {
  const store = project.settings.env.TROUPE_STORE?.trim() ?? "";
  const isPostgres = /^postgres/i.test(store);
  const isShared = store !== "" || cluster !== undefined;

  return [
    (isPostgres || views.isShared) &&
      "PostgreSQL has deleted rows in its files until VACUUM FULL, and in its WAL, archives and replicas.",
    store !== "" && !isPostgres && "EventStoreDB has the events, and shows them in $all, until it is scavenged.",
    cluster !== undefined && "NATS may have removed messages in its files, and subscribers have what they were sent.",
    isShared &&
      "Other hosts' .troupe/ folders, until they catch up. For one that is stopped, or hosts only tools, " +
        "forget each run again in its folder.",
    store !== "" &&
      hasOldLog() &&
      "The log that was migrated is still in .troupe/log.db. Delete it, or forget again without TROUPE_STORE.",
  ];
}

function named(names: string[]): string {
  const all = [...new Set(names)];
  return all.slice(0, MOST_NAMED).join(", ") + (all.length > MOST_NAMED ? `, and ${all.length - MOST_NAMED} more` : "");
}
