// The door for programs that have only a NATS client.
import { Problem } from "../../commands/problem.ts";
import { refusalOf } from "../../commands/reply.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject } from "../../events/json.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import { problemOf, type Sender } from "./sender.ts";

const FROM = "bus";
const SHAPE = 'Send an object such as {"id":"c1","to":"ticket-812","data":{}}.';

export function openDoor(cluster: Cluster, sender: Sender): void {
  cluster.admit(async (type, body, answer) => {
    const command = commandIn(type, body);

    if (command instanceof Problem) {
      const refusal = refusalOf({ type }, sender.refuse({ type }, command));
      answer?.(refusal);
    } else if (answer) {
      answer(await sender.offer(command, FROM).catch((error) => refusalOf(command, problemOf(error))));
    } else {
      await sender.post(command, FROM);
    }
  });
}

function commandIn(type: string, body: Uint8Array): object | Problem {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body));
  } catch (error) {
    return new Problem("invalid", `The command is not JSON in UTF-8: ${messageOf(error).split("\n")[0]}. ${SHAPE}`);
  }

  if (!isObject(value)) return new Problem("invalid", `The command is not a JSON object. ${SHAPE}`);
  if (value.type === undefined || value.type === type) return { ...value, type };
  return new Problem("invalid", `The command's "type" differs from its subject's, "${type}". Leave it out.`);
}
