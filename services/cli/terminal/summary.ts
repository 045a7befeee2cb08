import { missingHost } from "../../../commands/hosting.ts";
import { formatDuration } from "../../../events/duration.ts";
import { isObject, type Json } from "../../../events/json.ts";
import { needsPerson, type RunSummary, type Wait } from "../../runs/summary.ts";
import { visible } from "../../text/terminal.ts";
import { EXIT, shellWord } from "./output.ts";

const LATE = "If it is still running somewhere, its result will settle this.";

export function exitStatusOf({ status, waiting }: RunSummary): number {
  if (status === "completed" || status === "running") return EXIT.done;
  if (status === "interrupted") return EXIT.interrupted;
  if (status !== "waiting" && status !== "cancelling") return EXIT.failed;

  if (waiting.some(needsPerson)) return EXIT.waiting;
  return status === "waiting" ? EXIT.done : EXIT.failed;
}

export function outputText(output: Json): string {
  return typeof output === "string" ? output.replace(/\n$/, "") : JSON.stringify(output, null, 2);
}

export function costText(cost: number | null): string {
  if (cost === null) return "price unknown";
  return `$${cost.toFixed(cost > 0 && cost < 1 ? 4 : 2)}`;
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
export function advice({ id, status, error, waiting }: RunSummary): string[] {
  const run = shellWord(id);

  return [
    ...(error ? [error] : []),
    ...(status === "quarantined" ? [`Put back the code that it ran with, then: troupe resume ${run}`] : []),
    ...(status === "interrupted" ? [`Go on with: troupe resume ${run}`] : []),
    ...(status === "running" ? [`Follow it with: troupe resume ${run}`] : []),
    ...waiting.flatMap((wait) => ["", describeWait(wait), ...answersTo(wait, id, status === "cancelling")]),
  ];
}

/** A person decides on what they see here, so the arguments are whole, and nothing in them is hidden. */
export function describeWait(wait: Wait): string {
  if (wait.kind === "host") return missingHost(wait.needs);
  if (wait.kind === "budget") return describeShortfall(wait);
  if ("until" in wait) return `${wait.run} sleeps until ${localTime(wait.until)}, and then tries again. ${wait.reason}`;

  const question =
    wait.kind === "approval"
      ? `${wait.run} wants to call ${wait.tool}, which needs approval: ${wait.reason}`
      : `${wait.run} started ${wait.tool}, and nobody knows whether it took effect. ${LATE}`;

  return visible([question, ...argumentLines(wait.input)].join("\n"));
}

function describeShortfall({ run, maxCost, counted, lost, needs }: Extract<Wait, { kind: "budget" }>): string {
  const cutOff = lost > 0 ? ` (${costText(lost)} of it for calls that were cut off, at their worst case)` : "";
  return `${run} has reached its cap of ${costText(maxCost)}: ${costText(counted)} is spent${cutOff}, and its next call may cost ${costText(needs)} or more.`;
}

export function localTime(at: string): string {
  const time = new Date(at);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

/** Each line of a text is marked, so that none can pass for another argument or for the question. */
function argumentLines(input: Json): string[] {
  return Object.entries(isObject(input) ? input : { input }).flatMap(([key, value]) => {
    const name = /^\w+$/.test(key) ? key : JSON.stringify(key);

    if (typeof value !== "string" || !/["\\\n]/.test(value)) return `  ${name}: ${JSON.stringify(value)}`;
    return [`  ${name}:`, ...value.split("\n").map((line) => `  │ ${line}`)];
  });
}

function answersTo(wait: Wait, root: string, isCancelling: boolean): string[] {
  const { kind, id } = wait;
  const run = shellWord(root);

  if (kind === "budget") {
    const higher = Math.ceil(Math.max(2 * wait.maxCost, wait.counted + 2 * wait.needs));
    if (wait.run !== root)
      return [`That is its agent's own limits.cost. Raise it for this once: troupe resume ${run} --max-cost ${higher}`];
    return [`Go on with a higher one: troupe resume ${run} --max-cost ${higher}`];
  }
  if (kind === "approval") return [`Answer with: troupe approve ${run} ${id}`, `         or: troupe deny ${run} ${id}`];
  if (kind === "timer" || kind === "cooldown")
    return [`If no process or host is left to wake it: troupe resume ${run}`];
  if (kind !== "unknown") return [];

  return [
    `If it did:     troupe resolve ${run} ${id} --done OUTPUT`,
    `If it did not: troupe resolve ${run} ${id} --failed${isCancelling ? "" : ", or --retry to run it again with the same key"}`,
  ];
}
