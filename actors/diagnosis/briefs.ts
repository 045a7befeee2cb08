import type { Case, Patient } from "../../events/diagnosis.ts";
import { deedsBrief } from "../calls/deeds.ts";
import { assignment, type Launch, paragraphs, quote, reachOf } from "../runs/briefs.ts";
import type { Diagnosis } from "./machine.ts";
import { agentFor, findingSchema } from "./remedies.ts";

/** An agent's history goes only to that agent's own models. */
export function examination({ error, history, record }: Diagnosis, given: Case): Launch {
  const { patient, healer, policy } = given;
  const { models, facts } = patient.type === "agent" ? patient.definition : healer.agent;
  const output = findingSchema(given, record.length < healer.remedies);

  const task = paragraphs(
    "This work keeps failing. Find out why, and choose a remedy.",
    quote("work", described(patient)),
    quote("failure", error.message),
    history.length > 0 && quote("end_of_its_conversation", history),
    record.length > 0 && quote("remedies_so_far", record),
  );
  return assignment({ ...healer.agent, models, facts, output }, task, { ...policy, deeds: undefined });
}

export function retry(diagnosis: Diagnosis, { policy }: Case, patient: Extract<Patient, { type: "agent" }>): Launch {
  const { record, error, tokens, messages } = diagnosis;
  const deeds = [...(policy.deeds ?? []), ...diagnosis.deeds];
  const advice = record.map(({ finding, guidance, tool, answer }) => ({ finding, guidance, tool, user_said: answer }));

  const task = paragraphs(
    patient.task,
    `An earlier try at this failed, and has been looked into.\n${quote("failure", error.message)}`,
    quote("advice", advice),
    deedsBrief(deeds),
  );
  return assignment(agentFor(patient.definition, record, tokens), task, { ...policy, deeds, messages });
}

function described(patient: Patient): object {
  if (patient.type === "agent") {
    const { name: agent, instructions, models } = patient.definition;
    return { agent, instructions, task: patient.task, models, tools: reachOf(patient.definition) };
  }

  const tools = patient.tools.map(({ name, description, input }) => ({ name, description, input }));
  return { called: patient.tool, with: patient.input, tools };
}
