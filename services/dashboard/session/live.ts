import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { FeedOptions, Update } from "../../client/index.ts";
import { useSession } from "./session.ts";

const KINDS = ["agent", "workflow", "orchestrator", "conversation", "undo"];
const TURNS = ["started", "completed", "failed", "rejected", "cancelled"];

/** What can change a list. A run's own page follows all its events. */
const TYPES = [
  ...KINDS.flatMap((kind) => TURNS.map((turn) => `${kind}.${turn}`)),
  ...["approval.requested", "approval.granted", "approval.denied", "question.*", "request.*", "outcome.*", "cancel.*"],
  ...["actor.*", "budget.reached", "budget.changed", "agent.retry.*", "workflow.step.paused", "workflow.step.woke"],
  ...["knowledge.synced", "provider.cooled", "provider.recovered"],
];

const GATHER_FOR = 300;
const LONGEST_STINT = 20;

/** Keeps what is on the page fresh. It gives whether the gateway is away. */
export function useLive(): boolean {
  const { client } = useSession();
  const queries = useQueryClient();
  const [isAway, setIsAway] = useState(false);

  useEffect(() => {
    const refresh = throttled(GATHER_FOR, () =>
      queries.invalidateQueries({ predicate: ({ meta }) => !meta?.isCostly }, { cancelRefetch: false }),
    );

    return follow((options) => client.updates({ ...options, types: TYPES }), {
      after: "now",
      onUpdate({ type }) {
        setIsAway(type === "lost");
        if (type === "event" || type === "ready") refresh();
      },
      // Its token has gone, which the next question will find out.
      onEnd: refresh,
    });
  }, [client, queries]);

  return isAway;
}

interface Following {
  after?: string;
  onUpdate(update: Update): void;
  onEnd(error?: Error): void;
}

/** A browser opens six connections to a server, so a tab that is out of sight gives its own up. Returns a stop. */
export function follow(
  open: (options: FeedOptions) => AsyncIterable<Update>,
  { after, onUpdate, onEnd }: Following,
): () => void {
  let reading = new AbortController();
  let place = after;

  async function read({ signal }: AbortController): Promise<void> {
    let failure: Error | undefined;
    let restedAt = performance.now();

    try {
      for await (const update of open({ after: place, signal })) {
        if (signal.aborted) return;
        if ("id" in update) place = update.id;
        onUpdate(update);

        // A long history arrives faster than it is taken in, and would leave no time for drawing.
        if (performance.now() - restedAt < LONGEST_STINT) continue;
        await new Promise((resolve) => setTimeout(resolve));
        restedAt = performance.now();
      }
    } catch (error) {
      failure = error as Error;
    }

    if (signal.aborted) return;
    stop();
    onEnd(failure);
  }

  function restart(): void {
    reading.abort();
    reading = new AbortController();
    if (!document.hidden) void read(reading);
  }

  function stop(): void {
    reading.abort();
    document.removeEventListener("visibilitychange", restart);
  }

  document.addEventListener("visibilitychange", restart);
  restart();
  return stop;
}

/** One call of the task for all the calls within the time. */
export function throttled(milliseconds: number, task: () => unknown): () => void {
  let isDue = false;

  return () => {
    if (isDue) return;

    isDue = true;
    setTimeout(() => {
      isDue = false;
      task();
    }, milliseconds);
  };
}
