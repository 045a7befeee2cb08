import { vi } from "vitest";

/** Waits for what other processes bring about. The limit only keeps a failure from hanging. */
export const eventually = <Result>(check: () => Result | Promise<Result>) =>
  vi.waitFor(check, { timeout: 45_000, interval: 25 });
