// What follows from a model's reply: calls, an answer, or a correction.

import { suggest } from "../../commands/suggestion.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { Failure } from "../../events/failure.ts";
import { type CallPart, type Reply, textOf } from "../../events/model.ts";
import { ASK_USER, NO_QUESTION, question } from "../calls/requests.ts";
import type { Moment } from "../effects.ts";
import { admissionIn, readAnswer } from "./answer.ts";
import type { AgentContext } from "./context.ts";
import { teamOf } from "./delegation.ts";
import { answered, fail } from "./ending.ts";
import { isGenerator, withInstallations } from "./installing.ts";
import { timeLimit } from "./limits.ts";
import { argumentsFlaw } from "./model-json.ts";
import { pageSize, READ_RESULT, readResult } from "./paging.ts";
import { resultsRoom } from "./request.ts";

const MOST_CORRECTIONS = 2;
const MOST_CALLS = 100;

export function read(agent: AgentContext, reply: Reply, moment: Moment): AgentEvent[] {
  if (reply.stop === "refused") {
    const message = `${reply.model} refused to answer: ${reply.reason ?? "no reason given"}`;
    return [fail(agent, { code: "refusal", message })];
  }

  if (reply.stop === "truncated") {
    return [
      sendBack(agent, "it was cut off at the output limit, so none of it was used. Be briefer, or work in parts."),
    ];
  }

  if (agent.requested.size === 0) return answer(agent, textOf(reply.parts));

  const limit = timeLimit(agent, moment.now);
  const parts = [...agent.requested.values()];

  return [...agent.requested].flatMap(([call, part], index) => {
    const error = limit ?? callFlaw(agent, part, parts.slice(0, index));
    return error ? [refused(call, part.tool, error)] : startCall(agent, call, part, moment);
  });
}

function startCall(agent: AgentContext, call: string, { tool, input }: CallPart, moment: Moment): AgentEvent[] {
  const requested: AgentEvent = { type: "agent.tool.requested", data: { call, tool } };

  if (isDelegate(agent, tool)) {
    if (isText(input.task)) return [{ type: "agent.delegated", data: { call, agent: tool } }];
    return [refused(call, tool, { code: "invalid", message: `${tool} needs a "task", as text.` })];
  }

  if (tool === ASK_USER.name) {
    return isText(input.question)
      ? [requested, question(call, input.question, moment)]
      : [refused(call, tool, NO_QUESTION)];
  }
  if (agent.definition.tools.some(({ name }) => name === tool)) return [requested];

  const reading = readResult(agent.transcript, input, pageSize(resultsRoom(agent, agent.model), agent.requested.size));
  if ("page" in reading) return [{ type: "agent.tool.completed", data: { call, tool, output: reading.page } }];
  return [refused(call, tool, { code: "invalid", message: reading.flaw })];
}

/** An agent has only what it was granted, whatever its model asks for. */
function callFlaw(agent: AgentContext, { tool, malformed }: CallPart, earlier: CallPart[]): Failure | undefined {
  const { definition } = agent;
  const { width = MOST_CALLS } = definition.limits;
  const names = [...definition.tools, ...teamOf(definition)].map(({ name }) => name);

  if (earlier.length >= MOST_CALLS) return { code: "limit", message: `Make at most ${MOST_CALLS} calls in one reply.` };
  if (!names.includes(tool) && definition.agents?.includes(tool)) {
    return { code: "limit", message: "Work has been handed on as deep as limits.depth allows. Do this yourself." };
  }
  if (!names.includes(tool) && tool !== READ_RESULT.name) {
    return { code: "unknown_tool", message: `${lackOf(tool, agent)}${suggest(tool, names)}` };
  }
  if (malformed !== undefined) {
    return { code: "invalid", message: `The arguments were ${argumentsFlaw(malformed)}. Call it again.` };
  }
  if (isDelegate(agent, tool) && earlier.filter((call) => isDelegate(agent, call.tool)).length >= width) {
    return { code: "limit", message: `Hand out at most ${width} tasks in one reply. Hand this one out in the next.` };
  }
}

/** Only the steps of a plan, and the Tool Generator, are held to a report. */
function lackOf(tool: string, agent: AgentContext): string {
  const isPlanStep = agent.definition.check?.type === "report" && !isGenerator(agent);
  return isPlanStep ? `The approved plan does not grant this step the tool "${tool}".` : `There is no tool "${tool}".`;
}

function answer(agent: AgentContext, text: string): AgentEvent[] {
  const admission = admissionIn(agent.definition, text);
  if (agent.installed) return answered(agent, withInstallations(agent, admission ?? text));
  if (admission !== undefined || isGenerator(agent))
    return [fail(agent, { code: "gave_up", message: admission ?? text })];

  const reading = readAnswer(agent.definition, text, agent.transcript);
  if ("flaw" in reading) return [sendBack(agent, reading.flaw)];

  if (!agent.loop) return answered(agent, reading.value);
  return [{ type: "agent.round.ended", data: { round: agent.loop.round, output: reading.value } }];
}

function sendBack(agent: AgentContext, flaw: string): AgentEvent {
  const { definition, corrections } = agent;

  if (corrections < MOST_CORRECTIONS) {
    const text = `Your last reply could not be used: ${flaw} Reply again.`;
    return { type: "agent.message.received", data: { text, from: "troupe" } };
  }

  const cause = `The ${definition.name} agent gave no usable reply in ${corrections + 1} tries: ${flaw}`;
  return fail(agent, { code: "unreadable", message: `${cause} Reword the task, or try another model.` });
}

function refused(call: string, tool: string, error: Failure): AgentEvent {
  return { type: "agent.tool.failed", data: { call, tool, error } };
}

function isDelegate({ definition }: AgentContext, tool: string): boolean {
  return teamOf(definition).some(({ name }) => name === tool);
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}
