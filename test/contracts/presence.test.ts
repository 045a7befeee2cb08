import { describe, expect, it, onTestFinished } from "vitest";
import { lockPresence } from "../../infra/presence/locks.ts";
import { folder } from "../support/folder.ts";

// That a killed process is seen to be dead is in e2e/kill.test.ts.
describe.each([["file lock", lockPresence]])("%s presence", (_name, create) => {
  it("shows a host as alive from when it announces itself until it closes", () => {
    const dir = folder();
    const [one, other] = [create(dir), create(dir)];
    onTestFinished(() => other.close());
    expect(one.host).not.toBe(other.host);
    expect(other.check(one.host)).not.toBe("alive");

    one.announce();
    other.announce();
    expect([other.check(one.host), other.check(one.host), one.check(one.host)]).toEqual(["alive", "alive", "alive"]);

    one.close();
    expect(other.check(one.host)).toBe("dead");
  });
});
