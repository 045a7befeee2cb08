import { Id } from "../../commands/command.ts";
import { parsed } from "../../commands/validation.ts";
import { escapeName, idOf, rootOf } from "../../events/address.ts";
import { isEnding, RUN_KINDS } from "../../events/run.ts";
import { readHistory } from "../history/history.ts";
import type { Ports } from "../kernel/host.ts";
import { replay } from "../kernel/replay.ts";
import { MARK } from "../migration/marks.ts";
import type { Project } from "../project/project.ts";
import { ACTORS } from "../projections/actors.ts";
import type { Projector } from "../projections/projector.ts";
import type { ReplayCheck } from "./check.ts";
import type { Recording } from "./recording.ts";

/** Troupe's own actors that are not runs. They have no definitions, and their histories never end. */
const UNCHECKED = ["provider", "breaker", "schedule", "knowledge", "memory", "keyring", MARK];

export type Lines = AsyncIterable<string> | Iterable<string>;

export interface ReplayVerdict extends ReplayCheck {
  id: string;
  /** Those of its unfinished actors that a host with today's code would quarantine. */
  quarantines: { run: string; reason: string }[];
}

interface Parts extends Pick<Ports, "log" | "decoder" | "actors" | "clock" | "scrub"> {
  project: Project;
  projector: Projector;
}

/** The door to recordings. Their code is loaded only when it is needed. */
export class Histories {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async recording(stream: string): Promise<Recording> {
    const { Recording } = await import("./recording.ts");
    return new Recording(stream, await readHistory(rootOf(stream), this.#parts), this.#parts);
  }

  async read(lines: Lines, name: string): Promise<Recording> {
    const { Recording } = await import("./recording.ts");
    const history = await (await import("../history/file.ts")).historyIn(name, lines);
    return new Recording(history.top, history, this.#parts);
  }

  /** Gives the run's stream. */
  async import({ history }: Recording, id: string): Promise<string> {
    const { importHistory } = await import("../history/import.ts");
    return (await importHistory(history, escapeName(parsed(Id, id, "id")), this.#parts)).stream;
  }

  async *checkAll(): AsyncGenerator<ReplayVerdict> {
    const { projector } = this.#parts;
    await projector.catchUp();

    const all = await projector.select(ACTORS, { orderBy: "updated_at" });
    for (const { id } of all.filter(({ id, root, kind }) => id === root && !UNCHECKED.includes(kind))) {
      yield await this.verdictOn(id);
    }
  }

  async verdictOn(root: string): Promise<ReplayVerdict> {
    const recording = await this.recording(root);
    const last = new Map(recording.history.commits.map((commit) => [commit.stream, commit]));
    const quarantines: ReplayVerdict["quarantines"] = [];

    const unknown = [...last.values()].find(({ kind }) => !this.#parts.actors.has(kind));
    if (unknown) {
      const reason = `No loaded plugin defines its kind, ${unknown.kind}.`;
      return { id: recording.id, divergence: { run: idOf(unknown.stream), n: 1, reason }, unchecked: 0, quarantines };
    }

    for (const { stream, kind, state } of last.values()) {
      if (RUN_KINDS.includes(kind) && isEnding(state)) continue;

      const reason = (await replay(this.#parts, stream))?.defect;
      if (reason) quarantines.push({ run: idOf(stream), reason });
    }
    return { id: recording.id, ...(await recording.check()), quarantines };
  }
}
