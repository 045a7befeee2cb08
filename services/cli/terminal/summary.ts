import { formatDuration } from "../../../events/duration.ts";
import type { Json } from "../../../events/json.ts";
import type { RunSummary } from "../../runs/summary.ts";
import { needsPerson } from "../../runs/waits.ts";
import { clip } from "../../text/clip.ts";
import { costText } from "../../text/figures.ts";
import { EXIT, shellWord } from "./output.ts";
import { answersTo, describeWait, marked } from "./waits.ts";

const MOST_WAITS = 20;
/** The kinds of run whose failure a fork can go back to. */
const MENDABLE = ["agent", "workflow", "orchestrator"];

export function exitStatusOf({ status, waiting }: RunSummary): number {
  if (status === "completed" || status === "running") return EXIT.done;
  if (status === "interrupted") return EXIT.interrupted;
  if (status !== "waiting" && status !== "cancelling") return EXIT.failed;

  if (waiting.some(needsPerson)) return EXIT.waiting;
  return status === "waiting" ? EXIT.done : EXIT.failed;
}

/** What goes to standard output, if the run has anything to show yet. */
export function resultText(summary: RunSummary): string | undefined {
  const { kind, status, output } = summary;

  if (kind === "undo" && output !== null) return undoText(output);
  if (status !== "completed") return replyIn(summary);
  return typeof output === "string" ? output.replace(/\n$/, "") : JSON.stringify(output, null, 2);
}

/** The reply that a conversation has paused on. */
export function replyIn({ id, kind, waiting }: RunSummary): string | undefined {
  const pause = kind === "conversation" ? waiting.find(({ run }) => run === id) : undefined;
  return pause?.kind === "message" ? pause.question : undefined;
}

/** Such as: `Run r1 completed in 4.2s · 1,200 tokens in, 80 out · $0.0048`. */
export function headline({ id, status, usage, startedAt, endedAt }: RunSummary): string {
  const took = endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt));
  const standing = took ? `${status} ${status === "completed" ? "in" : "after"} ${took}` : `is ${status}`;
  const [input, output] = [usage.input, usage.output].map((tokens) => tokens.toLocaleString("en"));

  const spent = usage.input + usage.output > 0 ? ` · ${input} tokens in, ${output} out · ${costText(usage.cost)}` : "";
  return `Run ${id} ${standing}${spent}`;
}

/** Why the run stands where it does, and the commands that would move it on. */
export function advice(summary: RunSummary): string[] {
  const { id, status, error, worktrees, endedAt } = summary;
  const run = shellWord(id);

  return [
    ...(error ? [error] : []),
    ...worktrees.map(({ dir, branch }) =>
      endedAt
        ? `Its work was left on the branch ${branch}, in ${dir}`
        : `It works in ${dir}, and commits to the branch ${branch} as each round ends.`,
    ),
    ...(mayBeForked(summary) ? [`To try again from before the failure: troupe fork ${run}`] : []),
    ...(status === "quarantined" ? waysOut(run) : []),
    ...(status === "interrupted" ? [`Go on with: troupe resume ${run}`] : []),
    ...(status === "running" ? [`Follow it with: troupe resume ${run}`] : []),
    ...(replyIn(summary) === undefined ? waitLines(summary) : [`Go on with: troupe chat --id ${run}`]),
  ];
}

/** A fork keeps a workflow as it was, and one that has failed too has shown what it can take. */
function mayBeForked({ status, kind, errorCode, forkOf }: RunSummary): boolean {
  return status === "failed" && MENDABLE.includes(kind) && errorCode !== "template" && !forkOf;
}

function waysOut(run: string): string[] {
  return [
    `Try it again, with the code that it ran with: troupe resume ${run}`,
    `Let today's code replace work not yet begun:  troupe release ${run} --reconcile`,
    `End it:                                       troupe release ${run} --abandon`,
  ];
}

export function hostLines({ hosts }: RunSummary): string[] {
  return hosts.length > 0 ? [`Its work is on ${hosts.join(", ")}, which "troupe hosts" lists.`] : [];
}

export function findingLines({ findings }: RunSummary): string[] {
  return findings.flatMap(({ run, finding, remedy, guidance, model, tool }) => [
    `${run} chose ${remedy}${model || tool ? ` (${model || tool})` : ""}:`,
    ...marked(`${finding}\n${guidance}`.trim()),
  ]);
}

/** Those that need a person come first, as the summary lists them. */
function waitLines({ id, status, waiting }: RunSummary): string[] {
  const listed = waiting.slice(0, MOST_WAITS);
  const more = waiting.length - listed.length;

  return [
    ...listed.flatMap((wait) => ["", describeWait(wait), ...answersTo(wait, id, status === "cancelling")]),
    ...(more > 0 ? ["", `And ${more} more. "troupe show ${shellWord(id)} --json" lists them all.`] : []),
  ];
}

function undoText(output: Json): string {
  type Call = { tool: string; input: Json; reason?: string };
  const { undone, left } = output as { undone: Call[]; left: Call[] };
  const named = ({ tool, input }: Call): string => `  ${clip(`${tool} ${JSON.stringify(input)}`, 110)}`;

  const lines = [
    ...(undone.length > 0 ? ["Undone:", ...undone.map(named)] : []),
    ...(left.length > 0 ? ["Not undone:", ...left.flatMap((call) => [named(call), ...marked(call.reason ?? "")])] : []),
  ];
  return lines.join("\n") || "The run changed nothing, so there is nothing to undo.";
}
