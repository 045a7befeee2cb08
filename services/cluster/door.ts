// The door for programs that have only a NATS client.
import { forbidden, meets, needsOf } from "../../commands/access.ts";
import { Problem } from "../../commands/problem.ts";
import { refusalOf } from "../../commands/reply.ts";
import { messageOf } from "../../events/failure.ts";
import { isObject } from "../../events/json.ts";
import type { Arrival, Cluster } from "../../infra/cluster/port.ts";
import { type Courier, problemOf } from "./courier.ts";
import { SIGNED_FORM, type Signer, signerOf } from "./signature.ts";

const SHAPE = 'Send an object such as {"id":"c1","to":"ticket-812","data":{}}.';

type Unchecked = { type: string; data?: unknown };

export function openDoor(cluster: Cluster, courier: Courier): void {
  cluster.admit(async (arrival) => {
    const { type, body, answer } = arrival;

    const refuse = (command: Unchecked, problem: Problem): void => {
      courier.refuse(command, problem);
      answer?.(refusalOf(command, problem));
    };

    const signer = signerOf(arrival);
    if (signer instanceof Problem) return refuse({ type }, signer);

    const command = commandIn(type, body);
    if (command instanceof Problem) return refuse({ type }, command);

    const lack = lackOf(signer, command, arrival);
    if (lack) return refuse(command, lack);

    if (!answer) return courier.post(command, signer.name);
    answer(await courier.offer(command, signer.name).catch((error) => refusalOf(command, problemOf(error))));
  });
}

function lackOf({ name, roles }: Signer, command: Unchecked, { signature }: Arrival): Problem | undefined {
  const unmet = needsOf(command).find((need) => !meets(roles, need));
  if (!unmet) return undefined;
  if (signature) return forbidden(unmet, `"${name}"`);

  const { message } = forbidden(unmet, "a command on troupe.cmd.TYPE");
  return new Problem("forbidden", `${message} Send it on ${SIGNED_FORM}, with + between the roles.`);
}

function commandIn(type: string, body: Uint8Array): Unchecked | Problem {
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
