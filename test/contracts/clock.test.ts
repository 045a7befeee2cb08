import { afterEach, describe, expect, it, vi } from "vitest";
import { pauseAfter, sleep } from "../../infra/clock/port.ts";
import { systemClock } from "../../infra/clock/system.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

const CLOCKS = {
  system() {
    vi.useFakeTimers();
    return { clock: systemClock, advance: (time: number) => vi.advanceTimersByTimeAsync(time) };
  },
  virtual() {
    const clock = new VirtualClock();
    return { clock, advance: (time: number) => clock.advance(time) };
  },
};

afterEach(() => vi.useRealTimers());

describe.each(Object.entries(CLOCKS))("the %s clock", (_name, create) => {
  it("runs tasks at their time, in order, and not those that were cancelled or are a year off", async () => {
    const { clock, advance } = create();
    const start = clock.now();
    const ran: number[] = [];
    const note = () => ran.push(clock.now() - start);

    clock.after(30, note);
    clock.after(10, note);
    clock.after(20, note)();
    clock.after(365 * 86_400_000, note);
    await advance(100);

    expect(ran).toEqual([10, 30]);
  });

  it("ends a sleep early on an abort", async () => {
    const controller = new AbortController();
    const sleeping = sleep(create().clock, 1000, controller.signal);
    controller.abort();

    await expect(sleeping).resolves.toBeUndefined();
  });
});

it("doubles a pause with each failure, and holds it at the longest however many there are", () => {
  const pauses = [0, 1, 2, 3, 5000].map((failures) => pauseAfter(failures, { first: 50, longest: 300 }));

  expect(pauses).toEqual([50, 100, 200, 300, 300]);
});
