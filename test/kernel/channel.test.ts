import { expect, it, vi } from "vitest";
import { Channel } from "../../services/streams/channel.ts";
import { collect } from "../support/troupe.ts";

it("takes no more than it has room for, and gives what it took in order", async () => {
  const channel = new Channel<number>(2, () => {});

  expect([1, 2, 3].map((item) => channel.offer(item))).toEqual([true, true, false]);
  channel.close();
  expect(await collect(channel)).toEqual([1, 2]);
});

it("wakes a consumer that is waiting", async () => {
  const channel = new Channel<number>(2, () => {});
  const all = collect(channel);

  channel.offer(1);
  channel.close();
  expect(await all).toEqual([1]);
});

it("tells the producer, once, when the consumer leaves", async () => {
  const onEnd = vi.fn();
  const channel = new Channel<number>(2, onEnd);
  channel.offer(1);

  for await (const _ of channel) break;
  channel.close();

  expect(onEnd).toHaveBeenCalledOnce();
  expect(channel.offer(2)).toBe(false);
});
