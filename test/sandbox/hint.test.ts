import { expect, it } from "vitest";
import { hintOn } from "../../services/tools/builtin/shell/report.ts";

it.each([
  ["curl: (7) Failed to connect to localhost port 80 after 0 ms: Couldn't connect to server", true],
  ["Error: connect ECONNREFUSED 127.0.0.1:80", true],
  ["ConnectionRefusedError: [Errno 111] Connection refused", true],
  ["TypeError: fetch failed", true],
  ["2 tests failed", false],
])("says of %j whether the sandbox may be the cause", (output, isHinted) => {
  const result = { ending: { by: "exit", status: 1 }, output, displaced: [] };
  expect(hintOn(result, "").includes("It ran in the sandbox")).toBe(isHinted);
});
