import { createHash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { Key, KeyringState } from "../../actors/keyring/machine.ts";
import { type KeyringCommand, TokenRequest } from "../../commands/keyring.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { parsed } from "../../commands/validation.ts";
import { actorStream } from "../../events/address.ts";
import type { Ports } from "../kernel/host.ts";
import type { Image } from "../kernel/image.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { replay } from "../kernel/replay.ts";
import { timeOf } from "../runs/waits.ts";

export const KEYRING = actorStream("keyring", "gateway");

export const Token = TokenRequest.extend({ issuedAt: z.string() });
export type Token = z.infer<typeof Token>;

export const IssuedToken = TokenRequest.extend({ token: z.string().describe("It is shown only this once.") });
export type IssuedToken = z.infer<typeof IssuedToken>;

type Parts = Pick<Ports, "log" | "decoder" | "actors"> & { kernel: Kernel };

/** A token is 256 random bits, so a slow hash would add nothing. */
export function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

export function newToken(): string {
  return `trp_${randomBytes(32).toString("base64url")}`;
}

/** The gateway's tokens. They are in the log, so every gateway on it knows the same ones. */
export class Keyring {
  readonly #parts: Parts;
  #image: Image | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async issue(request: TokenRequest, from: string): Promise<IssuedToken> {
    const { name, grants } = parsed(TokenRequest, request, "token");
    const token = newToken();

    await this.#record({ type: "keyring.issue", data: { name: name.normalize(), grants, hash: hashOf(token) } }, from);
    return { name, grants, token };
  }

  async revoke(given: string, from: string): Promise<void> {
    const name = given.normalize();
    const names = (await this.keys()).map((key) => key.name);
    if (!names.includes(name)) throw new Problem("not_found", `There is no token "${name}".${suggest(name, names)}`);

    await this.#record({ type: "keyring.revoke", data: { name } }, from);
  }

  async list(): Promise<Token[]> {
    return (await this.keys()).map(({ name, grants, issuedAt }) => ({ name, grants, issuedAt: timeOf(issuedAt) }));
  }

  /** As the log last gave them. */
  get known(): readonly Key[] {
    return (this.#image?.state as KeyringState | undefined)?.context.keys ?? [];
  }

  async keys(): Promise<readonly Key[]> {
    const image = await replay(this.#parts, KEYRING, this.#image);
    if (image?.defect) throw new Problem("storage", `The tokens cannot be read: ${image.defect}.`);

    if (image && image.version > (this.#image?.version ?? 0)) this.#image = image;
    return this.known;
  }

  async #record(command: KeyringCommand, from: string): Promise<void> {
    await this.#parts.kernel.record({ type: "command", kind: "keyring", stream: KEYRING, command, from });
  }
}
