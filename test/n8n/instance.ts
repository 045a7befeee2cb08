// A real n8n on loopback, with the packed nodes installed as a community package, and all that calls home turned off.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const QUIET = {
  N8N_DIAGNOSTICS_ENABLED: "false",
  N8N_VERSION_NOTIFICATIONS_ENABLED: "false",
  N8N_VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED: "false",
  N8N_TEMPLATES_ENABLED: "false",
  N8N_DYNAMIC_BANNERS_ENABLED: "false",
  N8N_PERSONALIZATION_ENABLED: "false",
  N8N_VERIFIED_PACKAGES_ENABLED: "false",
  N8N_LICENSE_AUTO_RENEW_ENABLED: "false",
  N8N_DISABLED_MODULES: "mcp-registry,instance-ai,agents,chat-hub",
};

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");

  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function eventually(what: string, check: () => unknown) {
  for (const deadline = Date.now() + 240_000; Date.now() < deadline; await sleep(500)) {
    if (await check()) return;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export class Instance {
  url = "";
  cookie = "";
  #env = {};
  #child: ReturnType<typeof spawn> | undefined;

  constructor(
    readonly home: string,
    readonly program: string,
    readonly node: string,
  ) {}

  async install() {
    const target = join(this.home, ".n8n/nodes/node_modules/n8n-nodes-troupe");
    const packed = execFileSync("npm", ["pack", "-s", "--pack-destination", this.home], { cwd: "integrations/n8n" });

    mkdirSync(target, { recursive: true });
    execFileSync("tar", ["xzf", join(this.home, String(packed).trim()), "--strip-components=1"], { cwd: target });

    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    this.#env = {
      ...QUIET,
      PATH: `${dirname(this.node)}:${process.env.PATH}`,
      HOME: this.home,
      N8N_LISTEN_ADDRESS: "127.0.0.1",
      N8N_PORT: port,
      N8N_RUNNERS_BROKER_PORT: await freePort(),
      N8N_SECURE_COOKIE: "false",
    };

    await this.start();
    await this.rest("owner/setup", {
      email: "owner@example.com",
      firstName: "Test",
      lastName: "Owner",
      password: `A1${randomUUID()}`,
    });
  }

  async start() {
    const log = openSync(join(this.home, "n8n.log"), "a");
    const child = spawn(this.node, [this.program, "start"], { env: this.#env, stdio: ["ignore", log, log] });
    this.#child = child;

    await eventually("n8n to start", async () => {
      if (child.exitCode !== null) throw new Error(`n8n stopped. See ${this.home}/n8n.log.`);
      return (await fetch(`${this.url}/healthz/readiness`).catch(() => undefined))?.ok;
    });
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    if (this.#child?.kill(signal)) await once(this.#child, "exit");
  }

  /** The API that n8n's editor uses. */
  async rest(path: string, body?: object) {
    const response = await fetch(`${this.url}/rest/${path}`, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", cookie: this.cookie },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);

    this.cookie = response.headers.get("set-cookie")?.split(";")[0] ?? this.cookie;
    return (await response.json()).data;
  }

  /** Each node leads to the next, unless the connections are given. */
  async publish(name: string, given: { name: string }[], connections = chainOf(given)) {
    const nodes = given.map((node, n) => ({ id: randomUUID(), typeVersion: 1, position: [n * 220, 0], ...node }));
    const { id, versionId } = await this.rest("workflows", { name, nodes, connections, settings: {} });

    await this.rest(`workflows/${id}/activate`, { versionId });
    return id;
  }
}

function chainOf(nodes: { name: string }[]): object {
  const links = nodes
    .slice(1)
    .map(({ name }, n) => [nodes[n].name, { main: [[{ node: name, type: "main", index: 0 }]] }]);
  return Object.fromEntries(links);
}
