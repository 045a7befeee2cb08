// What the server itself lets each user do, with the configuration that ships. No host is running.
import { connect } from "nats";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { meets, rolesFor } from "../../commands/access.ts";
import { baseCommands } from "../../commands/knowledge.ts";
import { runCommands, startCommands } from "../../commands/public.ts";
import { Role } from "../../events/access.ts";
import { startGuardedNats, USERS, type User } from "../support/servers/guarded-nats.ts";
import { hasNats } from "../support/servers/nats.ts";
import { type Login, login } from "./logins.ts";

const ROLES = Role.options;
const TYPES = [...Object.keys({ ...startCommands, ...runCommands, ...baseCommands }), "till.pay"];

/** A subject, and who besides `host` may use it. */
type Row = [subject: string, users: readonly User[]];

const PUBLISHING: Row[] = [
  ...TYPES.map((type): Row => [`troupe.cmd.${type}`, ROLES.filter((role) => meets([role], { anyOf: rolesFor(type) }))]),
  ...ROLES.map((role): Row => [`troupe.as.${role}.${role}.run.cancel`, [role]]),
  ["troupe.as.viewer.admin.run.cancel", []],
  ["troupe.as.admin.viewer.run.cancel", []],
  ["troupe.as.operator.operator+approver.run.approve", []],
  ["troupe.as.payments-desk.approver.run.approve", []],

  ["troupe.evt.r.agent.completed", []],
  ["troupe.deltas.r", []],
  ["troupe.refused", []],
  ["troupe.work.run.r", []],
  ["troupe.dead.r", []],
  ["_INBOX.a.b", []],

  ["troupe.js.STREAM.MSG.GET.TROUPE_EVENTS", ROLES],
  ["$JS.API.STREAM.MSG.GET.TROUPE_WORK", []],
  ["$JS.API.STREAM.PURGE.TROUPE_EVENTS", []],
  ["$JS.API.STREAM.CREATE.MINE", []],
  ["$JS.API.CONSUMER.CREATE.TROUPE_EVENTS", []],
  ["$JS.API.CONSUMER.MSG.NEXT.TROUPE_WORK.run", []],

  ["troupe.beat.host", []],
  ["troupe.beat.tools", ["tools"]],
  ["troupe.beat.crawler", ["crawler"]],
  ["troupe.roll.host.host", []],
  ["troupe.roll.host.tools", ["tools"]],
  ["troupe.roll.host.crawler", ["crawler"]],
  ["troupe.reply.host.host.a", []],
  ["troupe.reply.tools.host.a", []],
  ["troupe.reply.host.tools.a", ["tools"]],
  ["troupe.reply.host.crawler.a", ["crawler"]],
  ["troupe.call.host.tools.h1.approvals", ["tools"]],
  ["troupe.call.host.tools.h1.results.agent", ["tools"]],
  ["troupe.call.host.tools.h1.commands", []],
  ["troupe.call.host.tools.h1.commands.run", []],
  ["troupe.call.host.tools.h1.actor.agent", []],
  ["troupe.call.host.tools.h1.provider.anthropic", []],
  ["troupe.call.host.crawler.h1.results.document", []],
  ["troupe.call.host.host.h1.approvals", []],
  ["troupe.call.tools.host.tools_1.tool.shell", []],
];

const SUBSCRIBING: Row[] = [
  ["troupe.evt.>", ROLES],
  ["troupe.evt.r.>", ROLES],
  ["troupe.deltas.r", ROLES],
  ["troupe.refused", ROLES],
  ["_INBOX.>", ROLES],
  [">", []],
  ["troupe.>", []],
  ["troupe.cmd.>", []],
  ["troupe.as.>", []],
  ["troupe.work.>", []],
  ["troupe.dead.*", []],
  ["$JS.>", []],
  ["troupe.beat.host", ["tools", "crawler"]],
  ["troupe.roll.host.host", []],
  ["troupe.call.host.>", []],
  ["troupe.call.*.host.>", []],
  ["troupe.call.tools.host.>", ["tools"]],
  ["troupe.call.crawler.host.>", ["crawler"]],
  ["troupe.reply.host.>", []],
  ["troupe.reply.tools.host.>", ["tools"]],
  ["troupe.reply.crawler.host.>", ["crawler"]],
];

describe.skipIf(!hasNats)("the NATS permissions that ship (needs nats-server)", () => {
  let server: Awaited<ReturnType<typeof startGuardedNats>>;
  let logins: Record<User, Login>;

  beforeAll(async () => {
    server = await startGuardedNats();
    logins = Object.fromEntries(await Promise.all(USERS.map(async (user) => [user, await login(server.url, user)])));
  });

  afterAll(async () => {
    await Promise.all(Object.values(logins ?? {}).map(({ connection }) => connection.close()));
    await server?.close();
  });

  async function whoMay(attempt: (user: Login) => Promise<boolean>) {
    const answers = await Promise.all(USERS.map((user) => attempt(logins[user])));
    return new Set(USERS.filter((_, index) => answers[index]));
  }

  async function synced() {
    for (const _ of [1, 2]) await Promise.all(Object.values(logins).map(({ connection }) => connection.flush()));
  }

  it.each(PUBLISHING)("let %s be published by host and %j", async (subject, users) => {
    expect(await whoMay((user) => user.mayPublish(subject))).toEqual(new Set([...users, "host"]));
  });

  it.each(SUBSCRIBING)("let %s be heard by host and %j", async (subject, users) => {
    expect(await whoMay((user) => user.maySubscribe(subject))).toEqual(new Set([...users, "host"]));
  });

  it.each([{}, { user: "host", pass: "" }, { user: "host", pass: "troupe" }])("turn away %j", async (credentials) => {
    await expect(connect({ servers: server.url, ...credentials })).rejects.toThrow("Authorization Violation");
  });

  it("do not start with a password missing", async () => {
    const started = startGuardedNats({ NATS_TOOLS_PASSWORD: undefined }).then((wrongly) => wrongly.close());
    await expect(started).rejects.toThrow("nats-server stopped");
  });

  it("show a role no other role's replies, nor the hosts'", async () => {
    const { host, viewer, admin } = logins;
    const overheard: string[] = [];
    const subscriptions = [
      viewer.connection.subscribe("_INBOX.>", { callback: (_, { subject }) => void overheard.push(subject) }),
      host.connection.subscribe("troupe.cmd.>", { callback: (_, message) => void message.respond('{"n":1}') }),
    ];
    await synced();

    for (const user of [admin, host]) expect(await user.ask("troupe.cmd.run.cancel", {})).toEqual({ n: 1 });
    await synced();

    expect(overheard).toEqual([]);
    for (const subscription of subscriptions) subscription.unsubscribe();
  });

  it("let a role read stored events and no other stream, and keep its replies out of the streams", async () => {
    const { host, viewer } = logins;
    const { streams } = await host.connection.jetstreamManager();
    await streams.add({ name: "TROUPE_EVENTS", subjects: ["troupe.evt.>"] });
    await streams.add({ name: "TROUPE_WORK", subjects: ["troupe.work.>"] });
    for (const subject of ["troupe.evt.r.a", "troupe.work.run.r"]) await host.connection.jetstream().publish(subject);

    const read = "troupe.js.STREAM.MSG.GET.TROUPE_EVENTS";
    for (const reply of ["troupe.evt.r.b", "troupe.work.run.r", "$JS.API.STREAM.DELETE.TROUPE_WORK"]) {
      viewer.connection.publish(read, '{"seq":1}', { reply });
    }

    expect(await viewer.ask(read, { seq: 1 })).toMatchObject({ message: { subject: "troupe.evt.r.a" } });
    await expect(viewer.ask("troupe.js.STREAM.MSG.GET.TROUPE_WORK", { seq: 1 })).rejects.toThrow("503");

    await synced();
    for (const name of ["TROUPE_EVENTS", "TROUPE_WORK"]) expect((await streams.info(name)).state.messages).toBe(1);
  });
});
