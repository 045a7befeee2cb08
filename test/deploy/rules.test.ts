import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../services/project/providers.ts";
import { SERVER_VARIABLES } from "../../services/project/settings/settings.ts";
import { EVERYTHING } from "../../services/system/share.ts";
import { folder } from "../support/folder.ts";
import {
  type Config,
  configOf,
  environmentOf,
  hasCompose,
  hostsOf,
  ownServicesOf,
  ROOT,
  SECRETS,
  type Service,
  VARIANTS,
} from "./compose.ts";

const PROVIDER_VARIABLES = BUILT_IN_PROVIDERS.flatMap(({ key, address }) => [key ?? [], address ?? []].flat());

describe.skipIf(!hasCompose).each(VARIANTS)("the compose file for $log (needs docker-compose)", ({ log, files }) => {
  let config: Config;

  beforeAll(() => {
    config = configOf(files);
  });

  function namesWhere(holds: (service: Service) => unknown, { services } = config) {
    return Object.entries(services).flatMap(([name, service]) => (holds(service) ? [name] : []));
  }

  test("hosts each share once", () => {
    const shares = hostsOf(config).flatMap(([, { command }]) => command[command.indexOf("--actors") + 1]?.split(","));

    expect(shares.sort()).toEqual([...EVERYTHING].sort());
  });

  test("keeps one log, and runs EventStoreDB only for that", () => {
    const stores = new Set(ownServicesOf(config).flatMap(([, host]) => environmentOf(host).TROUPE_STORE ?? []));

    expect([...stores]).toEqual([expect.stringMatching(log === "EventStoreDB" ? /^esdb:/ : /^postgres:/)]);
    expect("eventstore" in config.services).toBe(log === "EventStoreDB");
  });

  test("publishes ports on loopback only", () => {
    const addresses = Object.values(config.services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip));

    expect(new Set(addresses)).toEqual(new Set(["127.0.0.1"]));
  });

  test("checks the health of every service", () => {
    expect(namesWhere(({ healthcheck }) => healthcheck?.test[0] !== "CMD")).toEqual([]);
  });

  test("starts a host once each server that it names is healthy and within reach", () => {
    for (const [, host] of ownServicesOf(config)) {
      const urls = SERVER_VARIABLES.flatMap((variable) => environmentOf(host)[variable] ?? []);

      for (const { hostname, port } of urls.map((url) => new URL(url))) {
        const server = config.services[hostname];

        expect(host.depends_on?.[hostname]?.condition).toBe("service_healthy");
        expect(host.networks).toMatchObject(server?.networks ?? {});
        expect(server?.ports).toMatchObject([{ target: Number(port) }]);
      }
    }
  });

  test("keeps each server's data in a declared volume", () => {
    const servers = Object.values(config.services).filter(({ build }) => !build);
    const mounted = servers.map(({ volumes }) => volumes?.find(({ type }) => type === "volume")?.source);

    expect(mounted.sort()).toEqual(Object.keys(config.volumes).sort());
  });

  test("builds from a Dockerfile, and mounts a project, that exist", () => {
    for (const [, { build, volumes = [] }] of ownServicesOf(config)) {
      expect(join(build?.context ?? "", build?.dockerfile ?? "")).toSatisfy(existsSync);
      for (const { source } of volumes) expect(join(source, "troupe.yaml")).toSatisfy(existsSync);
    }
  });

  test("lets any host be scaled, and runs none as root", () => {
    for (const [, host] of hostsOf(config)) {
      expect(host).not.toHaveProperty("ports");
      expect(host).not.toHaveProperty("container_name");
      expect(host).toMatchObject({ init: true, user: "1000:1000" });
    }
  });

  test("gives every provider's key and address to the providers alone", () => {
    const filled = configOf(files, Object.fromEntries(PROVIDER_VARIABLES.map((name) => [name, `my-${name}`])));

    for (const name of PROVIDER_VARIABLES) {
      expect(namesWhere((service) => JSON.stringify(service).includes(`my-${name}`), filled)).toEqual(["providers"]);
    }
  });

  test("gives the tools no address of a store, and no network to one", () => {
    const tools = config.services.tools as Service;
    const neighbours = namesWhere(
      ({ build, networks }) => !build && Object.keys(networks).some((n) => n in tools.networks),
    );

    expect(SERVER_VARIABLES.filter((name) => name in (tools.environment ?? {}))).toEqual(["TROUPE_BUS"]);
    expect(neighbours).toEqual(["nats"]);
  });

  test("gives each secret only to those who need it", () => {
    const holders = Object.entries(SECRETS).map(([name, secret]) => [
      name,
      namesWhere((service) => JSON.stringify(service).includes(secret)),
    ]);

    expect(Object.fromEntries(holders)).toEqual({
      TROUPE_TOKEN: ["gateway"],
      NATS_HOST_PASSWORD: ["agents", "gateway", "knowledge", "nats", "orchestration", "providers"],
      NATS_TOOLS_PASSWORD: ["nats", "tools"],
      NATS_CRAWLER_PASSWORD: ["crawler", "nats"],
      NATS_VIEWER_PASSWORD: ["nats"],
      NATS_OPERATOR_PASSWORD: ["nats"],
      NATS_APPROVER_PASSWORD: ["nats"],
      NATS_ADMIN_PASSWORD: ["nats"],
    });
  });

  test("runs a gateway that has the log and hosts no actors, on the port that it publishes", () => {
    const { gateway, agents } = configOf(files, { GATEWAY_PORT: "5000" }).services;

    expect(gateway).toMatchObject({
      command: "serve --bind 0.0.0.0 --port 4747 --no-actors --allow-host gateway".split(" "),
      environment: agents?.environment,
      ports: [{ target: 4747, published: "5000" }],
      user: "1000:1000",
    });
    expect(gateway?.healthcheck.test.at(-1)).toContain("127.0.0.1:4747/readyz");
  });

  test("lets only the tools write to the project", () => {
    expect(namesWhere(({ build, volumes }) => build && volumes?.some(({ read_only }) => !read_only))).toEqual([
      "tools",
    ]);
  });
});

describe.skipIf(!hasCompose)("the compose file's variables (needs docker-compose)", () => {
  const files = ["docker-compose.yml"];

  test.each(Object.keys(SECRETS))("has no default for %s, and says how to make it", (name) => {
    expect(() => configOf(files, { [name]: "" })).toThrow(new RegExp(`${name}.*docs/deployment.md`));
  });

  test("are all made by the command in the manual", () => {
    const [command = ""] = /^for name in .*$/m.exec(readFileSync(join(ROOT, "docs/deployment.md"), "utf8")) ?? [];
    const dir = folder();
    execFileSync("sh", ["-c", command], { cwd: dir });

    const made = parseEnv(readFileSync(join(dir, ".env"), "utf8"));
    expect(Object.keys(made).sort()).toEqual(Object.keys(SECRETS).sort());
    for (const secret of Object.values(made)) expect(secret).toMatch(/^t[0-9a-f]{48}$/);
    expect(new Set(Object.values(made)).size).toBe(Object.keys(SECRETS).length);
  });

  test("can give the tools a folder that no other service reads", () => {
    const { services } = configOf(files, { TROUPE_WORKSPACE: "/srv/copy" });
    const mounts = Object.entries(services).filter(([, { volumes }]) => volumes?.[0]?.source === "/srv/copy");

    expect(mounts.map(([name]) => name)).toEqual(["tools"]);
  });
});
