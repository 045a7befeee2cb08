// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the settings name variables in this way
import { describe, expect, it } from "vitest";
import { loadSettings } from "../../services/project/settings/settings.ts";
import { project, write } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { history, open, seen } from "../support/troupe.ts";
import { serve } from "./support.ts";

describe("an API in a run", () => {
  it("gives an agent the operations that are picked, and neither the model nor the log a credential", async () => {
    const { url, received } = await serve(({ headers }) => ({ name: "Rex", echo: headers }));
    const paths = { "/pets/{id}": { get: { operationId: "getPet" }, delete: { operationId: "dropPet" } } };
    const auth = { basic: { user: "ann", password: "${PASS}" } };

    const dir = project({
      "troupe.yaml": {
        apis: { pets: { openapi: "pets.json", url: "${PETS}", only: "get*", auth, headers: { "X-Key": "${PIN}" } } },
      },
      ".env": `PETS=${url}\nPASS=open-sesame\nPIN=pin-12345678`,
      "pets.json": { openapi: "3.1.0", paths },
      "agents/vet.yaml": { instructions: "Help.", tools: ["api:pets"] },
    });

    const { troupe, requests } = await open(dir, {
      model: inTurn({ calls: [["api:pets.getPet", { id: "7" }]] }, "Done."),
    });
    const run = await troupe.start({ agent: "vet", task: "Who is 7?" });
    expect(await run.result()).toMatchObject({ status: "completed" });

    const told = JSON.stringify([requests, await history(run)]);
    expect(received).toMatchObject([{ url: "/pets/7", headers: { "x-key": "pin-12345678" } }]);
    expect(told).toContain("Rex");
    expect(told).not.toMatch(new RegExp(`dropPet|open-sesame|pin-12345678|${btoa("ann:open-sesame")}`));
  });

  it("waits for a person when a write gets no answer, and fails when it never connected", async () => {
    const { url, received, close } = await serve((_, response) => void response.socket?.destroy());
    const dir = project({
      "troupe.yaml": { apis: { bank: { url, requests: { pay: { method: "POST", description: "Pay" } } } } },
      "workflows/pay.yaml": { steps: { pay: { tool: "api:bank.pay" } } },
    });

    const { troupe } = await open(dir);
    const pay = async () => (await troupe.start({ workflow: "pay" })).result();

    const unanswered = await pay();
    const { data } = await seen(await troupe.find(unanswered.id), "outcome.unknown");

    expect(unanswered).toMatchObject({ status: "waiting", waiting: [{ kind: "unknown" }] });
    expect(data.reason).toMatch(/No whole answer came from .*(closed|ECONNRESET)/);
    expect(received).toMatchObject([{ headers: { "idempotency-key": expect.any(String) } }]);

    await close();
    expect(await pay()).toMatchObject({ status: "failed" });
  });
});

describe("a check of a run that called an API", () => {
  it.each([
    [{ approval: "writes", tools: { unused: { approval: true } } }, undefined],
    [{ role: "ops" }, undefined],
    [{}, "api:bank.pay would no longer ask for approval."],
    [{ approval: "writes", tools: { pay: { approval: false } } }, "api:bank.pay would no longer ask for approval."],
    [{ approval: "writes", only: "look" }, expect.stringContaining('There is no tool "api:bank.pay"')],
  ])("applies today's terms: %j", async (terms, reason) => {
    const { url } = await serve(() => ({}));
    const requests = { pay: { method: "POST", description: "Pay" }, look: { description: "Look" } };
    const settings = (terms: object) => ({
      "troupe.yaml": { roles: { ops: "ada" }, apis: { bank: { url, requests, ...terms } } },
    });
    const dir = project({
      ...settings({ approval: "writes" }),
      "workflows/w.yaml": { steps: { a: { tool: "api:bank.pay" } } },
    });

    const run = await (await open(dir)).troupe.start({ workflow: "w" });
    await run.result();
    await run.approve();
    expect(await run.result()).toMatchObject({ status: "completed" });

    write(dir, settings(terms));
    expect((await (await open(dir)).troupe.checkReplay(run.id)).divergence?.reason).toEqual(reason);
  });
});

describe("the settings of an API", () => {
  const load = (entry: string) =>
    loadSettings(project({ "troupe.yaml": `apis:\n  shop:\n    ${entry.replaceAll("\n", "\n    ")}` }), {});

  it.each([
    ["url: http://a.test", /:2: "apis.shop" must have one of requests, openapi/],
    ["graphql: true", /:2: "apis.shop.url" must be given/],
    ["openapi: a.json", /"apis.shop.url" must be given/],
    ["graphql: true\nurl: a.test", /:4: .* must be an http or https address/],
    ["graphql: true\nurl: http://a:b@a.test", /:4: .*Use "auth"/],
    ["grpc: a.proto\nurl: https://a.test", /:4: .* must be HOST:PORT/],
    ["web: true\ngraphql: true", /:3: .*cannot stand beside "graphql"/],
    ["web: true\nauth: { bearer: x }", /:4: .*does not go with "web"/],
    ["web: true\nallow:\n  - a.test\n  - 10.0.0.0/33", /:6: .* must be a host/],
    ["web: false", /:3: .*remove the entry/],
    [
      "url: ${URL}\nrequests:\n  a:\n    description: A\n    methd: GET",
      /:7: unknown key "methd".*Did you mean "method"/,
    ],
    ["url: ${URL}\nrequests:\n  a:\n    description: A\n    input:\n      b: { in: body }", /:8: .*a GET has no body/],
  ])("name the line of a mistake: %j", (entry, message) => {
    expect(() => load(entry)).toThrow(message);
  });

  it("may be just web: true", () => {
    const { toolsets } = loadSettings(project({ "troupe.yaml": "apis: { web: true }" }), {});
    expect(toolsets.get("api:web")?.fields).toEqual({ web: { fetch: true } });
  });
});
