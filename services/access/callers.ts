import { setMaxListeners } from "node:events";
import { Problem } from "../../commands/problem.ts";
import type { Cancel } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import { hashOf, KEYRING, type Keyring } from "./keyring.ts";
import type { Caller } from "./rights.ts";

/** Tells whose a token is, and tells those who hold one when it is revoked. */
export class Callers {
  readonly #keyring: Keyring;
  readonly #adminHash: string;
  readonly #admin: Caller = { name: "admin", grants: [{ role: "admin" }], revoked: new AbortController().signal };
  /** By hash, for each token that has been seen. */
  readonly #revocations = new Map<string, AbortController>();
  readonly close: Cancel;

  constructor({ keyring, log }: { keyring: Keyring; log: Log }, adminToken: string) {
    this.#keyring = keyring;
    this.#adminHash = hashOf(adminToken);
    setMaxListeners(0, this.#admin.revoked);
    this.close = log.watch(({ stream }) => void (stream === KEYRING && this.#review()));
  }

  /** Only hashes are compared, so the time that it takes says nothing of a token. */
  async identify(token: string): Promise<Caller | undefined> {
    const hash = hashOf(token);
    if (hash === this.#adminHash) return this.#admin;

    const key = (await this.#keyring.keys()).find((each) => each.hash === hash);
    if (!key) return undefined;

    const revocation = this.#revocations.get(hash) ?? new AbortController();
    this.#revocations.set(hash, revocation);
    setMaxListeners(0, revocation.signal);

    return { name: key.name, grants: key.grants, revoked: revocation.signal };
  }

  /** If the tokens cannot be read, all must show theirs again. */
  async #review(): Promise<void> {
    const keys = await this.#keyring.keys().catch(() => []);
    const inForce = new Set(keys.map(({ hash }) => hash));

    for (const [hash, revocation] of this.#revocations) {
      if (!inForce.has(hash) && this.#revocations.delete(hash))
        revocation.abort(new Problem("unauthorized", "The token was revoked."));
    }
  }
}
