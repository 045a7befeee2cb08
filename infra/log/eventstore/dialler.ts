import { type EndPoint, NotLeaderError } from "@eventstore/db-client";
import { closed } from "../../../commands/problem.ts";
import { harmlessFailure } from "./failures.ts";
import { Link } from "./link.ts";
import type { Settings } from "./url.ts";

/** Hands out a link that the server has answered on. If it cannot, the caller has surely sent nothing. */
export class Dialler {
  readonly #settings: Settings;
  readonly #probe: (link: Link) => Promise<void>;
  #link: Link | undefined;
  #dialling: Promise<Link> | undefined;
  #isClosed = false;

  constructor(settings: Settings, probe: (link: Link) => Promise<void>) {
    this.#settings = settings;
    this.#probe = probe;
  }

  /** Begins the call in the same turn as the link is found good. */
  async use<Result>(call: (link: Link) => Promise<Result>): Promise<Result> {
    const link = await this.#find();
    if (this.#isClosed) throw closed();
    return call(link);
  }

  drop(link: Link): void {
    if (this.#link !== link) return;

    this.#link = undefined;
    link.close();
  }

  close(): void {
    this.#isClosed = true;
    if (this.#link) this.drop(this.#link);
  }

  async #find(): Promise<Link> {
    if (this.#link?.isReady) return this.#link;

    // An attempt that began earlier may have failed just before the server came back.
    const joined = this.#dialling && (await this.#dialling.catch(() => undefined));
    if (joined) return joined;

    this.#dialling ??= this.#dial().finally(() => {
      this.#dialling = undefined;
    });
    return this.#dialling;
  }

  async #dial(leader?: EndPoint): Promise<Link> {
    if (this.#isClosed) throw closed();
    if (this.#link) this.drop(this.#link);

    const link = new Link(this.#settings, leader);
    try {
      await this.#probe(link);
      if (this.#isClosed) throw closed();

      this.#link = link;
      return link;
    } catch (error) {
      link.close();
      if (error instanceof NotLeaderError && !leader) return this.#dial(error.leader);
      throw harmlessFailure(error, this.#settings.shown);
    }
  }
}
