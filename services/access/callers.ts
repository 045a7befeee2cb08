import { setMaxListeners } from "node:events";
import { Problem } from "../../commands/problem.ts";
import type { Cancel, Clock } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import { hashOf, KEYRING, type Keyring } from "./keyring.ts";
import type { Caller } from "./rights.ts";

const ANSWER_WITHIN = 2000;

export interface Identified {
  caller: Caller | undefined;
  /** False if the log did not answer, so that the token was judged by what was known before. */
  isCertain: boolean;
}

/** Tells whose a token is, and tells those who hold one when it is revoked. */
export class Callers {
  readonly #keyring: Keyring;
  readonly #clock: Clock;
  readonly #adminHash: string;
  readonly #admin: Caller = { name: "admin", grants: [{ role: "admin" }], revoked: new AbortController().signal };
  /** By hash, for each token that has been seen. */
  readonly #revocations = new Map<string, AbortController>();
  /** The readings that are past their time. While there are any, no more are begun. */
  #overdue = 0;
  readonly close: Cancel;

  constructor({ keyring, log, clock }: { keyring: Keyring; log: Log; clock: Clock }, adminToken: string) {
    this.#keyring = keyring;
    this.#clock = clock;
    this.#adminHash = hashOf(adminToken);

    setMaxListeners(0, this.#admin.revoked);
    this.close = log.watch(({ stream }) => void (stream === KEYRING && this.#review()));
  }

  /** It asks the log each time, so that a token which any process has revoked is never honoured again. */
  async identify(token: string): Promise<Identified> {
    const isCertain = this.#overdue === 0 && (await this.#readInTime());
    return { caller: this.#holderOf(hashOf(token)), isCertain };
  }

  /** Only hashes are compared, so the time that it takes says nothing of a token. */
  #holderOf(hash: string): Caller | undefined {
    if (hash === this.#adminHash) return this.#admin;

    const key = this.#keyring.known.find((each) => each.hash === hash);
    if (!key) return undefined;

    const revocation = this.#revocations.get(hash) ?? new AbortController();
    this.#revocations.set(hash, revocation);
    setMaxListeners(0, revocation.signal);

    return { name: key.name, grants: key.grants, revoked: revocation.signal };
  }

  #readInTime(): Promise<boolean> {
    const reading = this.#keyring.keys().then(
      () => true,
      () => false,
    );

    return new Promise((resolve) => {
      const cancel = this.#clock.after(ANSWER_WITHIN, () => {
        this.#overdue++;
        void reading.then(() => this.#overdue--);
        resolve(false);
      });
      void reading.then(resolve).then(cancel);
    });
  }

  /** If the tokens cannot be read, all must show theirs again. */
  async #review(): Promise<void> {
    const keys = await this.#keyring.keys().catch(() => []);
    const inForce = new Set(keys.map(({ hash }) => hash));

    for (const [hash, revocation] of this.#revocations) {
      if (inForce.has(hash)) continue;

      this.#revocations.delete(hash);
      revocation.abort(new Problem("unauthorized", "The token was revoked."));
    }
  }
}
