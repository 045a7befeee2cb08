import type { KeyringCommand } from "../../commands/keyring.ts";
import type { keyringEvents } from "../../events/keyring.ts";
import type { Typed } from "../../events/schemas.ts";
import { type Refusal, refuse } from "../define.ts";
import type { KeyringState } from "./machine.ts";

const MOST_TOKENS = 1000;

export function decide(
  { context: { keys } }: KeyringState,
  { type, data }: KeyringCommand,
): Typed<typeof keyringEvents>[] | Refusal {
  const exists = keys.some(({ name }) => name === data.name);
  if (type === "keyring.revoke") return exists ? [{ type: "token.revoked", data }] : [];

  if (exists) return refuse(`There is a token "${data.name}" already. Revoke it first, or choose another name.`);
  if (keys.length >= MOST_TOKENS) return refuse(`There are ${MOST_TOKENS} tokens, which is the limit. Revoke some.`);
  return [{ type: "token.issued", data }];
}
