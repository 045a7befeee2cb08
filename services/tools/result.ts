import { failed, type Outcome } from "../../commands/letter.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject, type Json } from "../../events/json.ts";

const MOST_OUTPUT = 4 * 1024 * 1024;

/** How a call ends that has run, and given this. */
export function resultOf(output: unknown): Outcome {
  const lost = (cause: string): Outcome => failed("output", `The call ran, but its result ${cause}.`);

  // Escapes make a text at most six times as long.
  if (typeof output === "string" && output.length * 6 < MOST_OUTPUT) return { status: "done", value: output };

  try {
    const text = JSON.stringify(output ?? null, refuseLoss);
    if (text === undefined) return lost("is not JSON");
    if (text.length > MOST_OUTPUT) return lost(`is over the limit of 4 MiB, at ${text.length} characters`);

    return { status: "done", value: typeof output === "string" ? output : (JSON.parse(text) as Json) };
  } catch (error) {
    return lost(`is not JSON: ${messageOf(error).split("\n")[0]}`);
  }
}

/** Without a word, JSON writes NaN as null, and a Map, a Response or a promise as {}. */
function refuseLoss(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`it holds ${value}`);
  if (!isObject(value)) return value;

  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (type !== "Object" && Object.keys(value).length === 0) throw new Error(`it holds a value of type ${type}`);
  return value;
}
