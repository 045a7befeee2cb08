import { EventSource } from "eventsource";
import { describe, expect, it, onTestFinished } from "vitest";
import { Drafts } from "../../services/gateway/feed/drafts.ts";
import { eventually } from "../support/eventually.ts";
import { collect } from "../support/troupe.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { ADMIN, dictation, eventsIn, serve, textIn } from "./stage.ts";

const resuming = (frame) => ({ headers: { "last-event-id": frame.frameId } });
const positions = (frames) => eventsIn(frames).map(({ position }) => position);
const add = (note = "") => ({ type: "counter.add", to: "c", data: { by: 1, note } });

it("ends a client's events where the library's end, when the run needs a person", async () => {
  const { admin } = await serve();
  const run = await admin.start({ workflow: "raise", agent: undefined });

  const asked = await collect(run.events());
  expect(asked.at(-1).type).toBe("approval.requested");

  const rest = collect(run.events({ after: asked.at(-1).position, until: "end" }));
  await run.approve();
  expect([...asked, ...(await rest)]).toEqual(await collect(run.events()));
});

async function writing() {
  const { calls, connect } = await dictation();
  const stage = await serve({ adapters: { connect } });

  await stage.admin.start({ id: "r", agent: "support", task: "Hi" });
  await eventually(() => expect(calls).toHaveLength(1));
  return { ...stage, calls, connect, model: calls[0] };
}

describe("a feed", () => {
  it("of a run gives its events, then what comes, and ends with it", async () => {
    const { admin, subscribe } = await serve();
    const run = await admin.start({ id: "r", workflow: "refund" });
    await run.result();

    const feed = await subscribe("run=r");
    const earlier = await feed.until("ready");
    await admin.send(add());
    await run.approve();
    const frames = [...earlier, ...(await feed.until())];

    expect(eventsIn(earlier).map(({ type }) => type)).toContain("approval.requested");
    expect(frames.slice(-2)).toMatchObject([{ type: "workflow.completed" }, { event: "end" }]);
    expect(positions(frames)).toEqual((await collect(run.events())).map(({ position }) => position));
    expect(eventsIn(frames).map(({ frameId }) => frameId)).toEqual(positions(frames));
  });

  it("resumes after any of its events with no gap or repeat", async () => {
    const { admin, subscribe } = await serve();
    await (await admin.start({ id: "r", agent: "support", task: "Hi" })).result();
    const all = eventsIn(await (await subscribe("run=r")).until());

    for (const [at, frame] of all.entries()) {
      expect(positions(await (await subscribe("run=r", resuming(frame))).until())).toEqual(
        positions(all.slice(at + 1)),
      );
    }
  });

  it("resumes in the middle of a reply, and starts a newcomer at its first word", async () => {
    const { subscribe, model } = await writing();
    const first = await subscribe("run=r");

    model.say("One ");
    const before = await first.until("delta");
    first.leave();
    model.say("two ");

    const [resumed, newcomer] = [await subscribe("run=r", resuming(before.at(-1))), await subscribe("run=r")];
    const begun = [await resumed.until("ready"), await newcomer.until("ready")];
    model.say("three");
    model.finish();

    const after = [...begun[0], ...(await resumed.until())];
    const whole = [...begun[1], ...(await newcomer.until())];

    expect([textIn(before), textIn(after), textIn(whole)]).toEqual(["One ", "two three", "One two three"]);
    expect(positions([...before, ...after])).toEqual(positions(whole));
    expect(whole.findLastIndex(({ event }) => event === "delta")).toBeLessThan(
      whole.findIndex(({ type }) => type === "agent.replied"),
    );
    expect(textIn(await (await subscribe("run=r", resuming(before.at(-1)))).until())).toBe("");
  });

  it("is filtered by type, and says now and then how far it has got", async () => {
    const { admin, subscribe, clock } = await serve();
    await admin.send(add());

    const feed = await subscribe("types=*.completed,approval.*&after=now");
    await feed.until("ready");
    await (await admin.start({ agent: "support", task: "Hi" })).result();
    expect(await feed.next()).toMatchObject({ type: "agent.completed" });

    const watcher = await subscribe("after=now");
    await watcher.until("ready");
    await admin.send(add());
    const [last] = await watcher.until("counter.added");
    await clock.jump(15_000);

    expect(await feed.next()).toMatchObject({ event: "alive", frameId: last.position });
  });

  it("goes back to the log for a subscriber who falls behind, and drops one who stalls, who can resume", async () => {
    const { admin, subscribe, clock, host } = await serve();
    const [quick, slow, stalled] = await Promise.all([1, 2, 3].map(() => subscribe("types=counter.*,agent.started")));
    for (const feed of [quick, slow, stalled]) await feed.until("ready");

    // More than the sockets hold, and then more commits than a subscriber may have waiting.
    const heard = quick.until("agent.started");
    for (let sent = 0; sent < 12; sent++) await admin.send(add(String(sent).padEnd(2_000_000)));
    await Promise.all(
      Array.from({ length: 1100 }, (_, n) =>
        host.services.bus.request("commands", { command: { ...add(), to: `c${n}` } }),
      ),
    );
    await admin.start({ agent: "support", task: "Hi" });

    const expected = positions(await heard);
    expect(expected).toHaveLength(1113);
    expect(positions(await slow.until("agent.started"))).toEqual(expected);

    await clock.jump(10_000);
    const taken = await stalled.until();
    const rest = await subscribe("types=counter.*,agent.started", taken.length > 0 ? resuming(taken.at(-1)) : {});

    expect(taken.length).toBeLessThan(12);
    expect(positions([...taken, ...(await rest.until("ready"))])).toEqual(expected);
  });

  it("lets an EventSource stop at the end", async () => {
    const { admin, url } = await serve();
    await admin.start({ id: "r", agent: "support", task: "Hi" });

    const source = new EventSource(`${url}/api/events?run=r`, {
      fetch: (address, init) =>
        fetch(address, { ...init, headers: { ...init.headers, authorization: `Bearer ${ADMIN}` } }),
    });
    onTestFinished(() => source.close());

    const types = [];
    source.onmessage = ({ data }) => types.push(JSON.parse(data).type);
    await eventually(() => expect(source.readyState).toBe(source.CLOSED));

    expect(types.filter((type) => type === "agent.completed")).toHaveLength(1);
  });
});

it("the client goes on through a restart of the gateway, and the new attempt starts the text again", async () => {
  const { admin, url, dir, close, model, calls, connect } = await writing();
  const updates = [];
  const result = admin
    .run("r")
    .result()
    .catch(() => admin.run("r").result());
  const following = (async () => {
    for await (const update of admin.run("r").updates()) updates.push(update);
  })();

  model.say("Lost ");
  await eventually(() => expect(updates.map(({ type }) => type)).toContain("delta"));
  await close();
  await serve({ dir, port: Number(new URL(url).port), adapters: { connect } });

  await eventually(() => expect([calls.length, updates.filter(({ type }) => type === "ready").length]).toEqual([2, 2]));
  calls[1].say("Found");
  calls[1].finish();
  await following;
  await result.catch(() => {});

  expect(updates.filter(({ type }) => type === "lost")).toHaveLength(1);
  expect(updates.flatMap(({ delta }) => delta ?? [])).toMatchObject([
    { offset: 0, text: "Lost " },
    { offset: 0, text: "Found" },
  ]);
  expect(updates.flatMap(({ event }) => event ?? [])).toEqual(await collect(admin.run("r").events()));
});

describe("drafts", () => {
  function drafts() {
    const [clock, texts] = [new VirtualClock(), []];
    const kept = new Drafts(clock, ({ delta }) => texts.push(delta.text));

    return {
      clock,
      texts,
      open: () => kept.piecesIn("r").map(({ delta }) => delta.text),
      move: (move) => kept.follow({ stream: "r", events: [], changes: [[move, "turn-1"]] }),
      hear: (text, offset, attempt = 1) =>
        kept.hear({ stream: "r", effect: "turn-1", type: "text", text, offset, attempt }),
    };
  }

  it("hold a delta that outruns its commit, and drop one that comes after the reply", () => {
    const { hear, move, texts, open } = drafts();

    hear("a", 0);
    expect(texts).toEqual([]);
    move("start");
    hear("b", 1);
    move("close");
    hear("c", 2);

    expect([texts, open()]).toEqual([["a", "b"], []]);
  });

  it("never skip a lost delta, or mix two attempts", () => {
    const { hear, move, texts, open } = drafts();

    move("start");
    for (const delta of [
      ["a", 0],
      ["c", 2],
      ["x", 0, 2],
      ["b", 1, 1],
      ["y", 1, 2],
    ])
      hear(...delta);

    expect([texts, open()]).toEqual([
      ["a", "x", "y"],
      ["x", "y"],
    ]);
  });

  it("forget a delta whose call never starts", async () => {
    const { hear, move, texts, clock } = drafts();

    hear("a", 0);
    await clock.jump(10_000);
    move("start");

    expect(texts).toEqual([]);
  });
});
