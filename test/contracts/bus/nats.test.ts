import { describe } from "vitest";
import { hasNats } from "../../support/servers/nats.ts";
import { network } from "../cluster/network.ts";
import { busContract } from "./contract.ts";

describe.skipIf(!hasNats)("the NATS bus (needs nats-server)", () => {
  busContract(async () => {
    const { join, synced } = await network();
    return { near: (await join()).bus, far: (await join()).bus, synced };
  });
});
