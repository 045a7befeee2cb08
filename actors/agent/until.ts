// An agent with `until` is not done when its model says so, but when a command passes.
import type { Outcome } from "../../commands/letter.ts";
import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { UNTIL_TOOL, type UntilRequest } from "../../commands/until.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { Until } from "../../events/definitions.ts";
import { asText } from "../../events/json.ts";
import { Preparation, RoundCheck } from "../../events/round.ts";
import type { CallEffect } from "../effects.ts";
import { paragraphs, quote } from "../runs/briefs.ts";
import { head } from "./bytes.ts";
import type { AgentContext, Loop } from "./context.ts";
import { answered, fail, unfinished } from "./ending.ts";
import { timeLimit, tokenLimit, turnLimit } from "./limits.ts";
import type { AgentState } from "./machine.ts";

const LONGEST_SUMMARY = 500;
const LAST_OUTPUT = 1500;

type Effect = CallEffect<AgentState, AgentEvent>;

export function preparation(agent: AgentContext): Effect {
  const { protect, worktree } = agent.definition.until as Until;

  return {
    ...workspaceCall(agent, "prepare", { action: "prepare", protect, worktree }),
    settle: (outcome, { context }) =>
      outcome.status === "done"
        ? [{ type: "agent.loop.prepared", data: Preparation.parse(outcome.value) }]
        : [broken(context, outcome)],
  };
}

export function roundCheck(agent: AgentContext): Effect {
  const { command, timeout } = agent.definition.until as Until;
  const { round: next, answer } = agent.loop as Loop;
  const [round, summary] = [next - 1, head(asText(answer), LONGEST_SUMMARY)];

  return {
    ...workspaceCall(agent, `check-${round}`, { action: "check", command, timeout, round, summary }),
    settle(outcome, { context }, { now }) {
      if (outcome.status !== "done") return [broken(context, outcome)];

      const check = { ...RoundCheck.parse(outcome.value), round };
      const verdict = check.passed ? answered(context, answer) : goRound(context, check, now);
      return [{ type: "agent.round.checked", data: check }, ...verdict];
    },
  };
}

/** It does not wait for a missing host. Files that could not be put back rule out another try. */
export function restoration(agent: AgentContext): Effect {
  const { round, error } = agent.loop as Loop;

  return {
    ...workspaceCall(agent, "restore", { action: "restore", round }),
    isOptional: true,
    settle(outcome, { context }) {
      if (!error || outcome.status !== "failed") return [unfinished(context, error)];

      const message = `${error.message}\nIts protected files could not be put back: ${outcome.error.message}`;
      return [unfinished(context, { code: "incurable", message })];
    },
  };
}

function workspaceCall({ policy, path }: AgentContext, key: string, asked: object): Omit<Effect, "settle"> {
  const input = { ...asked, loop: path } as UntilRequest;

  return {
    type: "call",
    key,
    to: toolSubject(UNTIL_TOOL),
    input: (): ToolRequest => ({
      tool: UNTIL_TOOL,
      action: "run",
      input,
      approved: false,
      allow: [],
      workspace: policy.workspace,
    }),
    essence: () => null,
    repeat: "safe",
  };
}

function goRound(agent: AgentContext, check: RoundCheck & { round: number }, now: number): AgentEvent[] {
  const { command, rounds = Number.POSITIVE_INFINITY } = agent.definition.until as Until;
  const { round, output, restored } = check;

  const outOfRounds =
    round >= rounds ? { code: "limit", message: "Raise until.rounds, and start a new run." } : undefined;

  // It has had a round in which to install what is missing.
  const isMistyped = check.isNotFound && agent.loop?.wasNotFound;
  const mistyped = isMistyped ? { code: "until", message: "The shell cannot run it. Is it spelt right?" } : undefined;

  const limit = mistyped ?? outOfRounds ?? turnLimit(agent) ?? tokenLimit(agent) ?? timeLimit(agent, now);
  if (limit) {
    const cause = `"${command}" still fails after round ${round}. ${limit.message}`;
    return [fail(agent, { ...limit, message: `${cause}\n${output.slice(-LAST_OUTPUT).toWellFormed()}` })];
  }

  const text = paragraphs(
    `This is round ${round + 1}. The work of earlier rounds is in the folder, and the check still fails.`,
    quote("notes", agent.loop?.notes),
    restored.length > 0 && `These files may not be changed, and were put back.\n${quote("restored", restored)}`,
    quote("check", { command, output: output.split("\n") }),
  );
  return [
    { type: "agent.round.started", data: { round: round + 1 } },
    { type: "agent.message.received", data: { text, from: "check" } },
  ];
}

function broken(agent: AgentContext, outcome: Outcome): AgentEvent {
  const cause = outcome.status === "failed" ? outcome.error.message : "Its host gave no answer.";
  return fail(agent, { code: "until", message: `"until" could not be carried out. ${cause}` });
}
