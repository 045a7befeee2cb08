import { Problem } from "../../commands/problem.ts";
import { providerSubject } from "../../commands/provider.ts";
import { toolSubject } from "../../commands/tool.ts";
import { localBus } from "../../infra/bus/local.ts";
import { type Bus, intercepted } from "../../infra/bus/port.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { lettersTo } from "../../services/kernel/host.ts";
import type { World } from "./world.ts";

const LETTERS = lettersTo("");
const CARRIED = [LETTERS, toolSubject(""), providerSubject("")];

/** A host's own bus, on which letters and calls fare as they could between hosts. `onSent` hears of each. */
export function faultyBus(world: World, clock: Clock, onSent: (subject: string, request: unknown) => void): Bus {
  const bus = localBus();

  async function fail(error: Error): Promise<never> {
    await sleep(clock, world.latency());
    throw error;
  }

  return intercepted(bus, (subject, request, options) => {
    if (!CARRIED.some((prefix) => subject.startsWith(prefix))) return undefined;
    if (world.fault("unsent message")) return fail(new Problem("unavailable", "simulated: not sent"));

    const sendUnheard = () => void bus.request(subject, request, options).catch(() => {});
    onSent(subject, request);

    if (subject.startsWith(LETTERS) && world.fault("repeated letter"))
      clock.after(world.random.below(1500), sendUnheard);
    if (!world.fault("lost reply")) return undefined;

    sendUnheard();
    return fail(new Error("simulated: no reply"));
  });
}
