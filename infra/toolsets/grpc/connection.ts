// One channel to a server. A call starts only once it is open, so a failure before that is known to have sent nothing.
import { type ChannelCredentials, Client, connectivityState } from "@grpc/grpc-js";
import { Problem } from "../../../commands/problem.ts";
import { type Clock, sleep } from "../../clock/port.ts";

export const MOST_BYTES = 4 * 1024 * 1024;

const CONNECT_WITHIN = 10_000;
const { READY, IDLE, CONNECTING, TRANSIENT_FAILURE } = connectivityState;

const OPTIONS = {
  "grpc.enable_retries": 0,
  "grpc.service_config_disable_resolution": 1,
  "grpc.enable_http_proxy": 0,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.max_receive_message_length": MOST_BYTES,
};

export const asIs = (bytes: Buffer): Buffer => bytes;

export class Connection {
  readonly #address: string;
  readonly #credentials: ChannelCredentials;
  readonly #clock: Clock;
  #client: Client | undefined;

  constructor(address: string, credentials: ChannelCredentials, clock: Clock) {
    if (!/^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i.test(address)) {
      throw new Problem("invalid", '"url" must be HOST:PORT, with no scheme or path');
    }

    this.#address = address;
    this.#credentials = credentials;
    this.#clock = clock;
  }

  async ready(signal: AbortSignal): Promise<Client> {
    this.#client ??= new Client(`dns:${this.#address}`, this.#credentials, OPTIONS);
    const client = this.#client;

    const waited = new AbortController();
    const late = sleep(this.#clock, CONNECT_WITHIN, AbortSignal.any([signal, waited.signal]));
    const cause = await Promise.race([failureOf(client), late.then(() => "it did not connect in 10 seconds")]).finally(
      () => waited.abort(),
    );

    if (signal.aborted) throw new Problem("cancelled", `Nothing was sent to ${this.#address}: the call was stopped.`);
    if (cause === undefined) return client;

    // A new channel tries at once, where this one would back off for up to two minutes.
    if (client === this.#client) this.close();

    const hint = this.#credentials._isSecure() ? ' If the server has no TLS, set "tls: false".' : "";
    throw new Problem("unavailable", `Nothing was sent to ${this.#address}: ${cause}.${hint}`);
  }

  close(): void {
    this.#client?.close();
    this.#client = undefined;
  }
}

/** Undefined once it is connected. */
async function failureOf(client: Client): Promise<string | undefined> {
  const channel = client.getChannel();
  let state = channel.getConnectivityState(true);

  while (state === IDLE || state === CONNECTING) {
    await new Promise((changed) => channel.watchConnectivityState(state, Number.POSITIVE_INFINITY, changed));
    state = channel.getConnectivityState(true);
  }

  if (state === READY) return undefined;
  return state === TRANSIENT_FAILURE ? causeOf(client) : "it could not connect";
}

/** The library tells why a channel is down only to a call. This one is harmless, should it get through after all. */
function causeOf(client: Client): Promise<string> {
  return new Promise((resolve) => {
    client.makeUnaryRequest("/grpc.health.v1.Health/Check", asIs, asIs, Buffer.alloc(0), (error) =>
      resolve(error?.details.replace(/\.?\s*Resolution note:.*/s, "").trim() ?? "it could not connect"),
    );
  });
}
