import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { type AddressInfo, createServer, type ListenOptions } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { systemSandbox } from "../../services/system/sandbox.ts";
import { runCommand } from "../../services/tools/builtin/shell/run-command.ts";
import { launch } from "../support/cli.ts";
import { folder, project } from "../support/folder.ts";
import { hasSandbox, PATIENTLY, processesWith, sandboxed } from "./stage.ts";

const CLIENT = {
  "call.cjs": `const to = process.argv[2];
    require("node:net").connect(Number(to) ? { host: "127.0.0.1", port: to } : { path: to })
      .on("error", () => console.log("unreached")).pipe(process.stdout);`,
};

async function serve(options: ListenOptions) {
  const server = createServer((socket) => socket.end("answered")).listen(options);
  onTestFinished(() => void server.close());

  await once(server, "listening");
  return server;
}

/** It leaves a process in a session of its own, deaf to SIGTERM. */
const daemon = (word: string) =>
  `setsid sh -c 'trap "" TERM; touch begun; while :; do sleep 1; done' ${word} & until [ -e begun ]; do sleep 0.02; done`;

describe.skipIf(!hasSandbox)("a process in the sandbox (needs bubblewrap)", () => {
  it("reaches a server on loopback only when the network is granted", async () => {
    const { port } = (await serve({ host: "127.0.0.1", port: 0 })).address() as AddressInfo;
    const command = `node call.cjs ${port}`;
    const { sh } = sandboxed(CLIENT);

    expect(await sh(command)).toBe("unreached\n");
    expect(await sh(command, { needs: ["network"] })).toContain("needs approval");
    expect(await sh(command, { needs: ["network"] }, { approved: true })).toBe("answered");
    expect(await sandboxed(CLIENT, { network: true }).sh(command)).toBe("answered");
  });

  it("reaches no Unix socket, in the folder or beside it, unless it is unconfined", async () => {
    const { sh, at } = sandboxed(CLIENT);
    await Promise.all(["in.sock", "../out.sock"].map((name) => serve({ path: at(name) })));
    const command = "node call.cjs in.sock; node call.cjs ../out.sock";

    expect(await sh(command)).toBe("unreached\nunreached\n");
    expect(await sh(command, { needs: ["unconfined"] }, { approved: true })).toBe("answeredanswered");
  });

  it("gets only harmless variables, and those that the settings name", async () => {
    const env = {
      LANG: "C",
      MINE: "kept",
      CLOUD: "secret",
      OPENAI_API_KEY: "secret",
      https_proxy: "http://a:secret@b",
    };
    const output = await sandboxed({}, { env: ["MINE", "OPENAI_API_KEY"] }, env).sh("cat /proc/[0-9]*/environ; env");

    expect(output).toMatch(/^LANG=C$/m);
    expect(output).toMatch(/^MINE=kept$/m);
    expect(output).not.toContain("secret");
  });

  it("keeps the start and the end of 100 MB of output, and its status", async () => {
    const output = await sandboxed().sh("echo first; yes | head -c 100000000; echo last >&2; exit 3");
    expect(output).toMatch(/status 3.*\nfirst\n[y\n]+\[Cut 99970011 characters here.*\][y\n]+last\n$/);
  });

  it("leaves nothing running when it exits, is cancelled or times out", async () => {
    const word = randomUUID();
    const cancel = new AbortController();
    const { sh, at } = sandboxed();

    const cancelled = sh(`${daemon(word)}; wait`, {}, { signal: cancel.signal });
    await expect.poll(() => existsSync(at("begun")), PATIENTLY).toBe(true);
    expect(processesWith(word)).not.toEqual([]);
    cancel.abort();

    expect(await cancelled).toContain("cancelled");
    expect(await sandboxed().sh(daemon(word))).toBe("");
    expect(await sh(`${daemon(word)}; wait`, { timeout: "200ms" })).toContain("timed out");
    expect(processesWith(word)).toEqual([]);
  });

  it("dies with a Troupe that is killed, and leaves neither placeholders nor protected files", async () => {
    const word = randomUUID();
    const command = `touch troupe.prod.yaml; ${daemon(word)}; wait`;
    const dir = project({ "workflows/w.yaml": { steps: { a: { tool: "shell", with: { command } } } } });
    const { child } = launch(dir, ["run", "--workflow", "w"]);
    onTestFinished(() => void child.kill("SIGKILL"));

    await expect.poll(() => readdirSync(dir), PATIENTLY).toEqual(expect.arrayContaining(["begun", "plugins"]));
    child.kill("SIGKILL");

    await expect
      .poll(() => readdirSync(dir).sort(), PATIENTLY)
      .toEqual([".troupe", "begun", "troupe.yaml", "workflows"]);
    expect(processesWith(word)).toEqual([]);
  });

  it("can be given one folder to write and one to read, and sees no other", async () => {
    const [dir, library, other] = [folder(), folder({ a: "shared" }), folder({ a: "secret" })];

    const { output } = await runCommand(`cat ${library}/a ${other}/a; touch made ${library}/made`, {
      dir,
      env: { PATH: process.env.PATH },
      timeout: 30_000,
      signal: new AbortController().signal,
      confined: { sandbox: systemSandbox, writable: [dir], readable: [library] },
    });

    expect(output).toMatch(/^shared(?!secret)/);
    expect([dir, library].map((place) => existsSync(join(place, "made")))).toEqual([true, false]);
  });
});
