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

interface Sender {
  clock: Clock;
  onSent(subject: string, request: unknown): void;
  /** Keeps the host busy with something that nobody is waiting for. */
  work(task: () => Promise<unknown>): Promise<unknown>;
}

/** A host's own bus, on which letters and calls fare as they could between hosts. */
export function faultyBus(world: World, { clock, onSent, work }: Sender): Bus {
  const bus = localBus();

  async function fail(error: Error): Promise<never> {
    await sleep(clock, world.latency());
    throw error;
  }

  return intercepted(bus, (subject, request, options) => {
    if (!CARRIED.some((prefix) => subject.startsWith(prefix))) return undefined;
    if (world.fault("unsent message")) return fail(new Problem("unavailable", "simulated: not sent"));

    const sendUnheard = (delay: number) =>
      work(() => sleep(clock, delay).then(() => bus.request(subject, request, options))).catch(() => {});

    onSent(subject, request);
    if (subject.startsWith(LETTERS) && world.fault("repeated letter")) void sendUnheard(world.random.below(1500));
    if (!world.fault("lost reply")) return undefined;

    void sendUnheard(0);
    return fail(new Error("simulated: no reply"));
  });
}
