import { expect, it } from "vitest";
import { CANCELLED, type Outcome } from "../../commands/letter.ts";
import { forwarder } from "../../services/kernel/unclaimed.ts";
import { WORK } from "./desk.ts";
import { DONE, stage } from "./stage.ts";

it.each([
  ["the success of a safe call that was given back", "safe", DONE, ["done"]],
  ["no failure of a safe call that was given back", "safe", CANCELLED, []],
  ["the failure of an unsafe call", "never", CANCELLED, ["cancelled"]],
] satisfies [string, "safe" | "never", Outcome, string[]][])(
  "a host whose caller has gone posts %s",
  async (_name, type, reply, expected) => {
    const { join, clock, attempts, outcomes } = stage();
    const { bus, want } = join("a");
    const { signal } = new AbortController();
    await want({ type });

    const forward = forwarder({ bus, clock, logger: console }, signal);
    await forward({ subject: WORK, request: attempts[0].call, reply, wasAborted: true, taken: signal });

    expect(await outcomes()).toEqual(expected);
  },
);
