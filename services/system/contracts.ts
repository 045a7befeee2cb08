import { REFUSALS } from "../../commands/reply.ts";
import type { Subjects } from "../contracts/asyncapi.ts";
import { deltasOf } from "../models/deltas.ts";

export async function busSubjects(): Promise<Subjects> {
  const { COMMANDS, EVENTS, topicSubject } = await import("../../infra/cluster/nats/subjects.ts");

  return {
    command: `${COMMANDS}.{type}`,
    event: `${EVENTS}.{id}.{type}`,
    refusal: topicSubject(REFUSALS),
    delta: topicSubject(deltasOf("ID")).replace("ID", "{id}"),
  };
}
