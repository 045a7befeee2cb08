// Each reply depends on its request alone, so a call that is made again gets the same one.
import type { Call } from "../../commands/letter.ts";
import type { ModelCall, ModelRequest } from "../../commands/model.ts";
import { rootOf } from "../../events/address.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { ASSENT, roleOf } from "../crashes/model.ts";
import { type Respond, type Say, taskOf, turnOf } from "../support/scripted-model.ts";
import type { World } from "./world.ts";

/** A call's worst case is $1.60, so one that is lost brings a run to its cap. */
export const DOLLARS_A_TOKEN = 0.0001;
export const GOODBYE = "Goodbye";
export const SERVED = "Served.";
export const MENDED = "mended";

const PLAN = { summary: "Serve.", steps: [{ id: "only", task: "Serve goal", tools: ["look", "pay"] }] };

/** A model is not told whose request it has, but a bill must say. */
const payers = new WeakMap<ModelRequest["messages"], string>();

export function notePayer({ stream, input }: Call<ModelCall>) {
  payers.set(input.request.messages, rootOf(stream));
}

export function modelOn(world: World, clock: Clock): Respond {
  const { random, bills, journal, stumbled } = world;

  return async (request) => {
    const { maxTokens = 1000 } = request;
    const output = 1 + random.below(maxTokens / random.pick([1, 10, 100]));
    const [most, cost] = [maxTokens * DOLLARS_A_TOKEN, output * DOLLARS_A_TOKEN];

    // Only the first model fails, and once for each task, so that every run can finish.
    const fails = request.model.endsWith("simulated") && !stumbled.has(taskOf(request)) && world.fault("model failure");
    const bill = { root: payers.get(request.messages) ?? "", most, cost: fails ? 0 : cost };

    if (fails) stumbled.add(taskOf(request));
    if (world.weather.isPriced) bills.push({ ...bill, after: journal.commits.length });
    await sleep(clock, random.below(200));

    if (fails) return { error: { code: random.pick(["overload", "quota"] as const), message: "simulated" } };
    const say = replyTo(request);
    return { ...(typeof say === "string" ? { text: say } : say), usage: { input: 10, output } };
  };
}

function replyTo(request: ModelRequest): Say {
  const [role, task] = [roleOf(request), taskOf(request)];

  if (role === "Learner") return { json: { lessons: ["One step is enough."] } };
  if (role === "Router") return { json: { reason: "Plain.", next: task.includes(GOODBYE) ? "summary" : "coder" } };
  if (role === "Diagnostician") {
    // Each further try is a call of its own, and its task tells of those before.
    const label = `${MENDED} ${task.length}`;
    return { json: { finding: "It is wrong.", remedy: "retry", guidance: "Mend it.", input: { label } } };
  }

  if (request.output) return /^(Plan|Propose)/.test(task) ? { json: PLAN } : ASSENT;
  if (turnOf(request) > 0) return SERVED;
  if (role === "Lead") return { calls: [["clerk", { task: "Serve team" }]] };

  const whom = /^Serve (\S+)/.exec(task)?.[1];
  const tools = request.tools.filter(({ name }) => ["look", "pay", "refund"].includes(name));
  return whom && tools.length > 0 ? { calls: tools.map(({ name }) => [name, { label: `${whom} ${name}` }]) } : SERVED;
}
