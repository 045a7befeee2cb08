import { randomUUID } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { Problem } from "../../commands/problem.ts";
import type { SendOptions } from "../../commands/reply.ts";
import type { StartOptions } from "../../commands/start.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Run } from "../runs/run.ts";
import type { RunSummary } from "../runs/summary.ts";
import type { Troupe } from "../system/troupe.ts";
import { digestOf, GOAL, toolName } from "./names.ts";
import type { Visit } from "./offer.ts";
import { queuedReport, reportOf } from "./report.ts";

/** It marks the runs that clients may look at. */
const RUN_ID = /^mcp-[\da-f]{20}$/;

export interface RunnerParts {
  troupe: Troupe;
  clock: Clock;
  /** Milliseconds after which a call answers with a run that has not ended. */
  wait: number;
  /** Dollars for each run, in place of the settings'. */
  maxCost?: number;
  isOffered(tool: string): boolean;
}

/** Starts and follows runs for a client. It has no way to answer a run's requests. */
export class Runner {
  readonly #parts: RunnerParts;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
  }

  /** With a key, the same call again attaches to the same run. */
  async start(what: StartOptions, visit: Visit): Promise<CallToolResult> {
    const { troupe } = this.#parts;
    const id = `mcp-${digestOf(visit.key ?? randomUUID(), 20)}`;
    const started = await this.#begin({ ...what, id, maxCost: this.#parts.maxCost });

    // Told, so that a close just afterwards waits for it.
    void visit.cancelled.then(() => troupe.tell({ type: "run.cancel", to: id, data: {} }));

    return "reason" in started ? queuedReport(id, started.reason) : this.#follow(started, visit);
  }

  /** Waiting takes up a run that no live process drives. To cancel this call only ends the waiting. */
  async status(id: string, shouldWait: boolean, visit: Visit): Promise<CallToolResult> {
    const summary = await (await this.#find(id)).summary();

    // To resume one that is quarantined would release it, which is for a person to do.
    if (!shouldWait || summary.endedAt || summary.status === "quarantined") return reportOf(summary);
    return this.#follow(await this.#parts.troupe.resume(id), visit);
  }

  async cancel(id: string, visit: Visit): Promise<CallToolResult> {
    const run = await this.#find(id);
    if (!(await run.summary()).endedAt) await run.cancel();

    return { ...(await this.#follow(run, visit)), isError: false };
  }

  #begin(options: StartOptions): Promise<Run | { reason: string }> {
    const left = new AbortController();

    return new Promise((resolve, reject) => {
      const onQueued: SendOptions["onQueued"] = ({ reason }) => {
        resolve({ reason });
        left.abort();
      };
      this.#parts.troupe.start(options, { signal: left.signal, onQueued }).then(resolve, reject);
    });
  }

  async #find(id: string): Promise<Run> {
    const { troupe, isOffered } = this.#parts;

    const run = RUN_ID.test(id) ? await troupe.find(id) : undefined;
    if (run && isOffered(toolOf(await run.summary()))) return run;

    throw new Problem("not_found", `No run "${id}" was started with these tools. Give the id that one of them gave.`);
  }

  async #follow(run: Run, visit: Visit): Promise<CallToolResult> {
    const enough = new AbortController();
    const signal = AbortSignal.any([visit.signal, enough.signal]);
    const cancelTimer = this.#parts.clock.after(this.#parts.wait, () => enough.abort());

    try {
      if (visit.report) for await (const { type } of run.events({ signal })) await visit.report(`${run.id}: ${type}`);
      return reportOf(await run.result({ signal }));
    } catch (error) {
      if (enough.signal.aborted) return reportOf(await run.summary());
      throw error instanceof Problem ? new Problem(error.code, `${error.message}\nThe run ${run.id} is kept.`) : error;
    } finally {
      cancelTimer();
    }
  }
}

function toolOf({ kind, name }: RunSummary): string {
  return kind === "orchestrator" ? GOAL : toolName(kind, name);
}
