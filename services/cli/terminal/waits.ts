// What a run is waiting for, in words, and the commands that would answer it.
import { missingHost } from "../../../commands/hosting.ts";
import { isObject, type Json } from "../../../events/json.ts";
import type { Wait, WaitOf } from "../../runs/waits.ts";
import { costText, localTime } from "../../text/figures.ts";
import { visible } from "../../text/terminal.ts";
import { shellWord } from "./output.ts";

const LATE = "If it is still running somewhere, its result will settle this.";

/** A person decides on what they see here, so the arguments are whole, and nothing in them is hidden. */
export function describeWait(wait: Wait): string {
  switch (wait.kind) {
    case "host":
      return missingHost(wait.actors);
    case "budget":
      return describeShortfall(wait);
    case "timer":
    case "cooldown":
      return `${wait.run} waits until ${localTime(wait.until)}. ${wait.reason}`;
    case "message":
      return visible([`${wait.run} asks:`, ...marked(wait.question), ...termsOf(wait)].join("\n"));
    case "unknown": {
      const question = `${wait.run} started ${wait.tool}, and nobody knows whether it took effect. ${LATE}`;
      return visible([question, ...argumentLines(wait.input), ...termsOf(wait)].join("\n"));
    }
    case "approval": {
      const lines = wait.tool
        ? callLines(wait)
        : [`${wait.run} needs approval:`, ...marked(wait.reason), ...argumentLines(wait.input)];
      return visible([...lines, ...termsOf(wait)].join("\n"));
    }
  }
}

/** The later lines of a reason come last, where long arguments cannot push them off the screen. */
function callLines({ run, tool, reason, input }: WaitOf<"approval">): string[] {
  const [first, ...details] = reason.split("\n");

  return [
    `${run} wants to call ${tool}, which needs approval: ${first}`,
    ...argumentLines(input),
    ...(details.length > 0 ? ["Before you answer:", ...marked(details.join("\n"))] : []),
  ];
}

export function answersTo(wait: Wait, root: string, isCancelling: boolean): string[] {
  const { id } = wait;
  const run = shellWord(root);
  if ("expiresAt" in wait && isPast(wait.expiresAt)) return [`Let the run take that in: troupe resume ${run}`];

  switch (wait.kind) {
    case "host":
      return [];
    case "budget": {
      const resume = `troupe resume ${run} --max-cost ${Math.ceil(Math.max(2 * wait.maxCost, wait.counted + 2 * wait.needs))}`;
      if (wait.run === root) return [`Go on with a higher one: ${resume}`];
      return [`That is its agent's own limits.cost. Raise it for this once: ${resume}`];
    }
    case "timer":
    case "cooldown":
      return [`If no process or host is left to wake it: troupe resume ${run}`];
    case "message":
      return [`Answer with: troupe say ${run} "TEXT" --request ${id}`];
    case "approval":
      return [`Answer with: troupe approve ${run} ${id}`, `         or: troupe deny ${run} ${id}`];
    case "unknown":
      return [
        `If it did:     troupe resolve ${run} ${id} --done OUTPUT`,
        `If it did not: troupe resolve ${run} ${id} --failed${isCancelling ? "" : ", or --retry to run it again with the same key"}`,
      ];
  }
}

function termsOf({ role, expiresAt }: { role?: string; expiresAt?: string }): string[] {
  return [
    ...(role ? [`Only the role "${role}" may answer.`] : []),
    ...(expiresAt ? [`It ${isPast(expiresAt) ? "expired" : "expires"} at ${localTime(expiresAt)}.`] : []),
  ];
}

function isPast(time: string | undefined): boolean {
  return time !== undefined && Date.parse(time) <= Date.now();
}

function describeShortfall({ run, maxCost, counted, lost, needs }: WaitOf<"budget">): string {
  const cutOff = lost > 0 ? ` (${costText(lost)} of it for calls that were cut off, at their worst case)` : "";
  return `${run} has reached its cap of ${costText(maxCost)}: ${costText(counted)} is spent${cutOff}, and its next call may cost ${costText(needs)} or more.`;
}

function argumentLines(input: Json): string[] {
  return Object.entries(isObject(input) ? input : { input }).flatMap(([key, value]) => {
    const name = /^\w+$/.test(key) ? key : JSON.stringify(key);

    if (typeof value !== "string" || !/["\\\n]/.test(value)) return `  ${name}: ${JSON.stringify(value)}`;
    return [`  ${name}:`, ...marked(value)];
  });
}

/** Each line of a text is marked, so that none can pass for an argument or for a request. */
export function marked(text: string): string[] {
  return text.split("\n").map((line) => `  │ ${line}`);
}
