import { once } from "node:events";
import type { Envelope } from "../../../events/envelope.ts";
import { read } from "../read-only.ts";
import { EXIT, say } from "../terminal/output.ts";
import { Detour, type Guide } from "./guide.ts";

export const RUN = "tour";
const GOAL = "Find the three largest source files here and write what each does to NOTES.md";

export async function goal(guide: Guide): Promise<void> {
  await guide.chapter(
    "A goal is planned, debated and run",
    "Security reviews every plan, and can veto it.\nOnce the first step is done, the tour kills the process with SIGKILL.",
  );

  const child = guide.launch(["run", GOAL, "--id", RUN]);
  const exited = once(child, "exit");
  const over = new AbortController();

  const killing = firstStep(guide.dir, over.signal).then(
    () => child.kill("SIGKILL"),
    () => {},
  );
  const [status, signal] = await exited;
  over.abort();
  await killing;

  if (signal === "SIGKILL") return recovery(guide);
  if (status === EXIT.waiting) return resume(guide);
  if (status !== EXIT.done) throw new Detour(status);
  say("\nThe run ended before the tour could kill it.");
}

async function recovery(guide: Guide): Promise<void> {
  const replies = (await eventsIn(guide.dir)).filter(({ type }) => type === "agent.replied").length;

  say("\nKilled.");
  await guide.chapter(
    "It survives the kill",
    `The model's ${replies} replies so far are on disk. None is asked for again.`,
  );
  await guide.type(["runs"]);
  await resume(guide);
}

/** A real model may want what the script does not, such as the shell. */
function resume(guide: Guide): Promise<void> {
  return guide.type(["resume", RUN], { mayAsk: true });
}

export async function search(guide: Guide): Promise<void> {
  await guide.chapter(
    "Files are searched",
    "This part needs no model. Agents search in the same way, and cite what they find.",
  );
  await guide.type(["kb", "add", "library", "handbook", "src"]);
  await guide.type(["kb", "search", "library", "When can a fine be waived?", "--limit", "2"]);
}

export async function approval(guide: Guide): Promise<void> {
  await guide.chapter(
    "A call waits for approval",
    "No process runs while it waits, so the answer may come days later.\nHere the tour gives it for you.",
  );

  const input = '{"member": 41, "cents": 340}';
  await guide.type(["run", "--workflow", "waive", "--input", input, "--id", "fine"], { expected: EXIT.waiting });
  await guide.type(["approve", "fine"]);
}

export async function replay(guide: Guide): Promise<void> {
  const events = await eventsIn(guide.dir);
  const at = events.findIndex(({ type }) => type === "debate.voted") + 1 || events.length;

  await guide.chapter(
    "The goal is replayed",
    "The log alone gives the state at any event, and shows whether today's code would\ndecide the same. No model or tool is called.",
  );
  await guide.type(["replay", RUN, "--at", String(at)]);
  await guide.type(["replay", RUN, "--check"]);
}

/** Resolves when a step of the plan has been done. */
function firstStep(dir: string, signal: AbortSignal): Promise<void> {
  return read(
    async (troupe) => {
      for await (const { type } of troupe.events({ signal })) if (type === "workflow.step.completed") return;
    },
    { dir, awaitsRuns: true },
  );
}

function eventsIn(dir: string): Promise<Envelope[]> {
  return read(
    async (troupe) => {
      const events: Envelope[] = [];
      for await (const event of (await troupe.find(RUN)).events({ until: "now" })) events.push(event);
      return events;
    },
    { dir },
  );
}
