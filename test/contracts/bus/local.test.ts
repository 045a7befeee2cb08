import { describe } from "vitest";
import { localBus } from "../../../infra/bus/local.ts";
import { settle } from "../../support/virtual-clock.ts";
import { busContract } from "./contract.ts";

describe("the in-process bus", () => {
  busContract(async () => {
    const bus = localBus();
    return { near: bus, far: bus, synced: settle };
  });
});
