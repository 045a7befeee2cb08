// Hosts and bare clients on a server with the users that ship, each under its own login.
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { resultsFor } from "../../commands/ranks.ts";
import { versionBefore } from "../../events/commit.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { Decoder } from "../../services/kernel/codec.ts";
import type { InnerOptions } from "../../services/system/base.ts";
import { openHost } from "../../services/system/host.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { eventually } from "../support/eventually.ts";
import { type Files, project } from "../support/folder.ts";
import { inTurn, type Respond, scriptedModel } from "../support/scripted-model.ts";
import { passwordOf, startGuardedNats, type User } from "../support/servers/guarded-nats.ts";
import { hasNats } from "../support/servers/nats.ts";
import { heldTool, history, seen, tool, typesIn } from "../support/troupe.ts";
import { login } from "./logins.ts";

const FILES = {
  "agents/payer.yaml": { instructions: "Pay.", tools: ["pay"] },
  "workflows/pay.yaml": { steps: { a: { tool: "pay" } } },
};
const PAY = { workflow: "pay" };
const asking = { plugins: [tool("pay", { approval: true })] };

async function guarded({ respond, ...shared }: InnerOptions & { respond?: Respond } = asking, files: Files = {}) {
  const server = await startGuardedNats();
  onTestFinished(server.close);

  const dir = project({ ...FILES, ...files });
  const { connect } = scriptedModel(respond ?? (() => "Done."));
  const optionsOf = (user: User) => ({
    dir,
    env: { TROUPE_BUS: server.urlOf(user), TROUPE_MODEL: "script/test" },
    adapters: { connect },
    ...shared,
  });

  async function join(options: InnerOptions = { actors: ["agent", "workflow", "provider"] }, user: User = "host") {
    const troupe = await openTroupe({ ...optionsOf(user), ...options });
    onTestFinished(() => troupe.close());
    return troupe;
  }

  async function host(actors: string[], user: User) {
    const opened = await openHost({ ...optionsOf(user), actors });
    onTestFinished(() => opened.drain(0));
    return opened.base;
  }

  async function as(user: User) {
    const client = await login(server.url, user);
    onTestFinished(() => client.connection.close());
    return client;
  }

  async function commitsOf(stream: string) {
    const log = openSqliteLog(`${dir}/.troupe/log.db`);
    const decoder = new Decoder(log, () => undefined);
    return Promise.all((await log.read(stream, 0)).map((commit) => decoder.read(commit))).finally(() => log.close());
  }

  async function sendersTo(stream: string) {
    return (await commitsOf(stream)).flatMap(({ causes }) => causes.flatMap(({ from }) => from ?? []));
  }

  return { server, join, host, as, commitsOf, sendersTo };
}

describe.skipIf(!hasNats)("roles on the bus (needs nats-server)", () => {
  it("records who sent each command, by its subject or through Troupe's own sender", async () => {
    const { server, join, host, as, sendersTo } = await guarded();
    const [troupe] = await Promise.all([join(), host(["tools"], "tools")]);
    const [operator, approver] = await Promise.all([as("operator"), as("approver")]);
    const ways = {
      plain: () => operator.ask("troupe.cmd.workflow.start", { to: "plain", data: PAY }),
      signed: () => operator.ask("troupe.as.operator.operator.workflow.start", { to: "signed", data: PAY }),
      own: async () => (await join({ sender: "Zoë B." })).start({ ...PAY, id: "own" }),
    };

    for (const [to, start] of Object.entries(ways)) {
      await start();
      const run = await troupe.find(to);
      await seen(run, "approval.requested");
      await approver.ask(to === "plain" ? "troupe.cmd.run.approve" : "troupe.as.approver.approver.run.approve", { to });
      await seen(run, "workflow.completed");
    }

    expect(await Promise.all(Object.keys(ways).map(sendersTo))).toEqual([
      ["bus", "bus"],
      ["operator", "approver"],
      ["Zoë B.", "approver"],
    ]);

    const env = { TROUPE_BUS: server.urlOf("viewer") };
    const subscriber = spawn(process.execPath, ["examples/nats/subscriber.mjs", "own"], { env });
    onTestFinished(() => void subscriber.kill("SIGKILL"));

    const printed = (await text(subscriber.stdout)).trim().split("\n");
    expect(printed.map((line) => JSON.parse(line))).toEqual(await history(await troupe.find("own")));
  });

  it("refuses what the roles in the subject do not cover, and says what would", async () => {
    const { join, as } = await guarded();
    const troupe = await join();
    const task = { agent: "payer", task: "Go." };
    const allowing = { ...task, allow: ["rm *"] };

    const refused: [User, string, object, string, string][] = [
      ["viewer", "as.viewer.viewer.agent.start", task, "forbidden", 'role operator, which "viewer" does not'],
      ["viewer", "as.viewer.viewer.run.cancel", {}, "forbidden", "role operator"],
      ["viewer", "as.viewer.viewer.till.pay", {}, "forbidden", "role operator"],
      ["viewer", "as.viewer.viewer.run.approve", { roles: ["admin"] }, "forbidden", "role approver"],
      ["operator", "as.operator.operator.run.approve", {}, "forbidden", "role approver"],
      ["operator", "as.operator.operator.tool.call", { tool: "pay" }, "forbidden", "role admin"],
      ["operator", "as.operator.operator.agent.start", allowing, "forbidden", '"allow"'],
      ["operator", "cmd.run%2Eapprove", {}, "invalid", "Unknown command"],
      ["approver", "as.approver.approver.agent.start", task, "forbidden", "role operator"],
      ["admin", "cmd.agent.start", allowing, "forbidden", "troupe.as.NAME.ROLES.TYPE"],
      ["admin", "cmd.run.fork", { calls: "allow" }, "forbidden", "troupe.as.NAME.ROLES.TYPE"],
      ["admin", "cmd.knowledge.ingest", { sources: ["docs"] }, "forbidden", "troupe.as.NAME.ROLES.TYPE"],
      ["host", "as.ann.aprover.run.approve", {}, "invalid", 'Did you mean "approver"?'],
      ["host", "as.ann.admin", {}, "invalid", "no TYPE"],
      ["host", "as.a%0Ab.admin.agent.start", task, "invalid", "NAME must"],
      ["host", "as.%61dmin.admin.agent.start", task, "invalid", "NAME must"],
      ["host", `as.${"a".repeat(201)}.admin.agent.start`, task, "invalid", "NAME must"],
    ];

    for (const [user, subject, data, errorCode, cause] of refused) {
      const reply = await (await as(user)).ask(`troupe.${subject}`, { to: "r", data });
      expect(reply, subject).toMatchObject({ status: "refused", errorCode, error: expect.stringContaining(cause) });
    }
    await expect(troupe.find("r")).rejects.toMatchObject({ code: "not_found" });

    for (const [user, signature] of [
      ["admin", "admin.admin"],
      ["host", "ann.operator+approver"],
    ] as const) {
      const reply = await (await as(user)).ask(`troupe.as.${signature}.agent.start`, { to: user, data: allowing });
      expect(reply).toMatchObject({ status: "committed" });
    }
  });

  it("gives a signed name the project's roles that are listed for it", async () => {
    const { join, host, as } = await guarded(
      { plugins: [tool("pay", { approval: { role: "finance" } })] },
      { "troupe.yaml": { roles: { finance: ["pay.desk"] } } },
    );
    const [troupe, , client] = await Promise.all([join(), host(["tools"], "tools"), as("host")]);
    await seen(await troupe.start({ ...PAY, id: "r" }), "approval.requested");

    const approveAs = (name: string) => client.ask(`troupe.as.${name}.approver.run.approve`, { to: "r" });
    expect([await approveAs("ann"), await approveAs("pay%2Edesk")]).toMatchObject([
      { status: "refused" },
      { status: "committed" },
    ]);
  });

  it("tells a process that its login is too weak, and not what the password is", async () => {
    const { join, host } = await guarded();
    const attempts = [
      ["host", () => join({}, "admin")],
      ["host", () => host(["agent"], "tools")],
      ["tools", () => host(["tools"], "crawler")],
    ] as const;

    for (const [needed, attempt] of attempts) {
      const error = await attempt().catch((thrown) => thrown);

      expect(error).toMatchObject({ code: "invalid", message: expect.stringContaining(`user "${needed}"`) });
      expect(error.message).not.toContain(passwordOf("" as User));
    }
  });
});

describe.skipIf(!hasNats)("a host with no log, under its own login (needs nats-server)", () => {
  it("is found with no other host running, and takes no commands", async () => {
    const { host, as } = await guarded();
    const lower = await Promise.all([host(["tools"], "tools"), host(["crawler"], "crawler")]);
    await expect((await as("host")).ask("troupe.cmd.run.approve", { to: "r" })).rejects.toThrow("503");

    const { cluster } = await host(["agent"], "host");
    expect(cluster?.members().map(({ host: id }) => id)).toEqual(
      expect.arrayContaining(lower.map(({ presence }) => presence.host)),
    );
  });

  it("answers a host's call when it is a crawler", async () => {
    const { host } = await guarded();
    const [{ bus }, crawler] = await Promise.all([host(["agent"], "host"), host(["crawler"], "crawler")]);
    crawler.bus.serve("crawler:echo", async (request) => request);

    await eventually(async () => expect(await bus.request("crawler:echo", "page")).toBe("page"));
  });

  it('learns of an earlier "always"', async () => {
    const { join, host } = await guarded({
      ...asking,
      respond: inTurn({ calls: [["pay"]] }, { calls: [["pay"]] }, "Paid."),
    });
    const [troupe] = await Promise.all([join(), host(["tools"], "tools")]);
    const run = await troupe.start({ agent: "payer", task: "Go.", id: "r" });

    await seen(run, "approval.requested");
    await troupe.send({ type: "run.approve", to: "r", data: { always: true } });

    expect(await run.result()).toMatchObject({ status: "completed" });
  });

  it("can hand in the outcome of a tool's call, and of nothing else", async () => {
    const pay = heldTool("pay");
    const steps = { pay: { tool: "pay" }, nap: { sleep: "1h" } };
    const { join, host, commitsOf } = await guarded({ plugins: [pay.definition] }, { "workflows/w.yaml": { steps } });
    const [troupe, { bus }] = await Promise.all([join(), host(["tools"], "tools")]);
    const run = await troupe.start({ workflow: "w", id: "r" });
    const call = await pay.call();
    onTestFinished(() => call.finish("late"));

    const opened = (await commitsOf("r")).flatMap((commit) =>
      commit.changes.flatMap(([move, key, type]) =>
        move === "open" ? { type, key, opened: versionBefore(commit) } : [],
      ),
    );
    const handIn = (type: string, fields: object = {}) =>
      bus.request(resultsFor("workflow"), {
        stream: "r",
        attempt: 1,
        callTo: "tool:pay",
        outcome: { status: "done", value: "handed in" },
        ...opened.find((effect) => effect.type === type),
        ...fields,
      });

    await eventually(() => expect(bus.isServed(resultsFor("workflow"))).toBe(true));
    const before = await typesIn(run);

    await handIn("timer");
    await handIn("unsafe", { callTo: "tool:other" });
    await handIn("timer", { type: "command", command: { type: "run.cancel", data: {} } });
    await handIn("unsafe", { stream: "nobody" });
    await expect(handIn("unsafe", { callTo: "provider:script" })).rejects.toMatchObject({ code: "invalid" });
    await expect(handIn("timer", { callTo: undefined })).rejects.toMatchObject({ code: "invalid" });
    await expect(bus.request("actor:workflow", {})).rejects.toMatchObject({ code: "unavailable" });
    expect(await typesIn(run)).toEqual(before);

    await handIn("unsafe");
    expect(await seen(run, "workflow.step.completed")).toMatchObject({ data: { step: "pay", output: "handed in" } });
  });

  it("cannot approve a call that waits for a person, by naming it in its answer about another", async () => {
    const steps = { check: { tool: "wire" }, pay: { tool: "pay" } };
    const plugins = [...asking.plugins, tool("wire", { approval: true })];
    const { join, host } = await guarded({ plugins }, { "workflows/w.yaml": { steps } });
    const [troupe, { bus }] = await Promise.all([join(), host(["tools"], "tools")]);

    bus.serve("tool:pay", async () => {
      await seen(await troupe.find("r"), "approval.requested");
      return { status: "done", value: { approved: true, call: "check" } };
    });
    const run = await troupe.start({ workflow: "w", id: "r" });

    expect(await seen(run, "workflow.step.completed")).toMatchObject({ data: { step: "pay" } });
    expect((await history(run)).filter(({ type }) => type.startsWith("approval."))).toMatchObject([
      { type: "approval.requested", data: { call: "check" } },
      { type: "approval.waived", data: { call: "pay" } },
    ]);
  });
});
