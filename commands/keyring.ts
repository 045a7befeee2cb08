import { z } from "zod";
import { Grant } from "../events/access.ts";
import { keyringEvents } from "../events/keyring.ts";
import type { Typed } from "../events/schemas.ts";

/** Commands are already recorded under these. */
const RESERVED = ["admin", "bus", "library", "parent"];

export const TokenRequest = z.strictObject({
  name: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.@-]{0,99}$/u, "must be 1 to 100 letters, digits, -, _, . and @")
    .refine((name) => !RESERVED.includes(name), `must not be one of ${RESERVED.join(", ")}`)
    .describe("Its commands are recorded under this."),
  grants: z.array(Grant).min(1).max(20),
});
export type TokenRequest = z.infer<typeof TokenRequest>;

export const keyringCommands = {
  "keyring.issue": keyringEvents["token.issued"],
  "keyring.revoke": keyringEvents["token.revoked"],
};

export type KeyringCommand = Typed<typeof keyringCommands>;
