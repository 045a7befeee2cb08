import type { Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { isTombstone } from "../../infra/log/port.ts";
import type { Sealed } from "../kernel/codec.ts";
import { Draft } from "../kernel/draft.ts";
import type { Ports } from "../kernel/host.ts";
import type { Image } from "../kernel/image.ts";
import { scrubbedJson } from "../kernel/plain.ts";
import { appendAll, dormant, imagesAfter, taken } from "./copy.ts";
import type { History } from "./history.ts";

const HELD = "it was imported unfinished, and may be going on elsewhere";
/** No host has this id, so whoever resumes the run takes its started calls for lost. */
const NOBODY = "imported";

type Parts = Pick<Ports, "log" | "actors" | "decoder" | "clock" | "scrub">;

/** Whatever was unfinished is held until a person resumes it, or its calls would be made in both places. */
export async function importHistory(history: History, root: string, parts: Parts): Promise<Receipt> {
  const [existing] = await parts.log.read(root, 0);
  if (existing && !existing.isImported && !isTombstone(existing)) throw taken(root);

  const copies = history.commits.map((commit) =>
    JSON.parse(scrubbedJson({ ...dormant(commit, root), isImported: true }, parts.scrub)),
  );
  const images = [...imagesAfter(copies, parts).values()];

  const { defect } = images.find((image) => image.defect && !history.isRedacted) ?? {};
  if (defect) throw new Problem("invalid", `That run cannot be imported: ${defect}.`);

  const isOver = images[0]?.state.status !== "active";
  if (!isOver) checkCanGoOn(history, root);

  const holds = isOver ? [] : images.filter(isUnfinished).map((image) => hold(image, parts));
  return appendAll(copies, holds, parts.log);
}

function checkCanGoOn({ top, isRedacted }: History, root: string): void {
  const cause =
    (isRedacted && "it is redacted, and would go on with masked values") ||
    (root !== top && "under another id, its calls would have other idempotency keys");

  if (cause) throw new Problem("invalid", `That run is unfinished, and cannot be imported: ${cause}.`);
}

function isUnfinished({ actor, state, ledger, quarantine }: Image): boolean {
  return !quarantine && actor.kind !== "budget" && (state.status === "active" || ledger.pending.size > 0);
}

function hold(image: Image, { clock, scrub }: Parts): Sealed {
  const draft = new Draft(image, clock.now(), scrub);

  draft.note("actor.quarantined", { reason: HELD });
  return draft.seal(`${image.birth}-held-${image.version}`, NOBODY);
}
