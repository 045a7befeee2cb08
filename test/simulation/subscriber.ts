import type { Envelope } from "../../events/envelope.ts";
import type { Client } from "./client.ts";
import type { Host } from "./host.ts";

/** Reads what is new, from wherever it had got to, and keeps what it had when a host fails it. */
export function readOn({ world: { heard } }: Client) {
  return async ({ troupe }: Host) => {
    let last: Envelope | undefined = heard.at(-1);

    for await (const event of troupe.events({ after: last?.position, until: "now" })) {
      if (last !== heard.at(-1)) throw new Error("simulated: another try has overtaken this one");

      heard.push(event);
      last = event;
    }
  };
}

export async function subscribe(client: Client) {
  while (client.world.isStormy) {
    await client.pause(4000);
    await client.try(readOn(client));
  }
}
