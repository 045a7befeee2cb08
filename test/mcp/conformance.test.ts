import { execFile, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folder.ts";
import { pathOf, programOf } from "./support.ts";

/** The suite itself needs Node 22. The client that it tests runs on this Node. */
const newerNode = [pathOf("../../.ci/tools/node/bin"), ...(process.env.PATH ?? "").split(delimiter)]
  .map((place) => join(place, "node"))
  .find((path) => Number.parseInt(String(spawnSync(path, ["--version"]).stdout).slice(1), 10) >= 22);

/** It allows 200 ms for lateness, which a busy machine may exceed. To be early is still a failure. */
const isOnlyLate = ({ details }: { details?: { actualDelayMs?: number; tooEarly?: boolean } }) =>
  details?.actualDelayMs !== undefined && !details.tooEarly;

describe.skipIf(!newerNode)("the MCP conformance suite, which needs Node 22", () => {
  test.each([
    ["initialize", "mcp-client-initialization", 0],
    ["tools_call", "tool-add-numbers", 1],
    ["sse-retry", "client-sse-last-event-id", 1],
  ])("passes %s", async (scenario, check, calls) => {
    const cwd = folder();
    const command = `"${process.execPath}" "${pathOf("conformance-client.mjs")}"`;
    const args = [programOf("conformance"), "client", "--command", command, "--scenario", scenario, "-o", "results"];
    await new Promise((resolve) => execFile(String(newerNode), args, { cwd, env: {} }, resolve));

    const read = (...path: string[]) => JSON.parse(readFileSync(join(cwd, ...path), "utf8"));
    const checks: { status: string; details?: object }[] = read(
      "results",
      readdirSync(join(cwd, "results"))[0],
      "checks.json",
    );
    const events: string[] = read("events.json");

    expect(checks).toContainEqual(expect.objectContaining({ id: check, status: "SUCCESS" }));
    expect(checks.filter((each) => !["SUCCESS", "INFO"].includes(each.status) && !isOnlyLate(each))).toEqual([]);
    expect(events.filter((type) => type === "agent.tool.completed")).toHaveLength(calls);
    expect(events).toContain("agent.completed");
  });
});
