// What a goal leaves for those that come after it.
import type { RememberRequest } from "../../commands/memory.ts";
import { asText } from "../../events/json.ts";
import { Lessons } from "../../events/orchestrator.ts";
import { assignment, type Launch, paragraphs, quote } from "../runs/briefs.ts";
import { cut, memoriesBrief } from "../runs/memory.ts";
import { answerSchema } from "../schemas/validator.ts";
import type { Mission, Orchestrator } from "./machine.ts";

const MOST_LESSONS = 3;
const LONGEST_LESSON = 500;
const LONGEST_RESULT = 300;

export function lessonsBrief({ goal, definition, policy }: Mission, orchestrator: Orchestrator): Launch {
  const { outputs, memories } = orchestrator;
  const results = Object.entries(outputs).map(([id, output]) => [id, cut(asText(output), LONGEST_RESULT)]);

  const task = paragraphs(
    "This run is over. Say what a later run with a similar goal should know.",
    quote("goal", goal),
    quote("run", traceOf(orchestrator)),
    quote("results_of_steps", Object.fromEntries(results)),
    memoriesBrief(memories.filter(({ kind }) => kind === "lesson")),
  );

  // The run's own work is done, so nothing about its lessons is worth waiting for.
  const learner = {
    ...(definition.learner ?? definition.reporter),
    output: answerSchema(Lessons),
    isDispensable: true,
  };
  return assignment(learner, task, { ...policy, isUnderway: false, hasWebhook: undefined, messages: undefined });
}

export function lessonsIn(output: unknown): string[] {
  const { lessons } = Lessons.parse(output);
  const written = lessons.map((lesson) => cut(lesson.trim(), LONGEST_LESSON)).filter(Boolean);
  return [...new Set(written)].slice(0, MOST_LESSONS);
}

export function notesOf({ goal: about }: Mission, orchestrator: Orchestrator): RememberRequest["notes"] {
  const { lessons = [], conclusion } = orchestrator;
  const metadata = { status: conclusion?.status ?? null };

  const lines = Object.entries(traceOf(orchestrator)).flatMap(([name, value]) =>
    [value ?? []].flat().map((line) => `${name}: ${cut(line, LONGEST_RESULT)}`),
  );

  return [
    { kind: "run", text: lines.join("\n"), about, metadata },
    ...lessons.map((text) => ({ kind: "lesson" as const, text, about, metadata })),
  ];
}

/** What matters most comes first, since a long one is cut. */
function traceOf(orchestrator: Orchestrator): Record<string, string | string[] | undefined> {
  const { conclusion, decisions, setbacks, findings, plan } = orchestrator;

  return {
    outcome: [conclusion?.status, conclusion?.error?.message].filter(Boolean).join(": "),
    decision: decisions.map(({ approved, by, reason }) => `${approved ? "approved" : "rejected"} by ${by}. ${reason}`),
    objection: orchestrator.objections,
    failure: setbacks.map(({ message }) => message),
    diagnosis: findings,
    plan: plan?.summary,
    step: plan?.steps.map(({ id, task, tools }) => `${id} [${tools.join(", ")}] ${task}`),
  };
}
