import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { nkeys } from "nats";
import { describe, expect, it, onTestFinished } from "vitest";
import { folder } from "../../support/folder.ts";
import { hasNats, startNats } from "../../support/servers/nats.ts";
import { freePort } from "../../support/servers/port.ts";
import { connect } from "./network.ts";

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

async function serverWith(...flags: string[]) {
  const server = await startNats(["--jetstream", ...flags]);
  onTestFinished(server.close);
  return `127.0.0.1:${server.port}`;
}

/** "connected", or why not. */
function attempt(url: string, dir?: string) {
  return connect(url, undefined, dir).then(
    (cluster) => cluster.close().then(() => "connected"),
    (error: Error) => error.message,
  );
}

describe.skipIf(!hasNats)("the address of NATS (needs nats-server)", () => {
  it("holds a password, escaped or as it is, and never shows it", async () => {
    const address = await serverWith("--user", "ann", "--pass", "p@ss/w:rd#1%");

    expect(await attempt(`nats://ann:${encodeURIComponent("p@ss/w:rd#1%")}@${address}`)).toBe("connected");
    expect(await attempt(`nats://ann:p@ss/w:rd#1%@${address}`)).toBe("connected");
    expect(await attempt(`nats://ann:wrong-secret@${address}`)).toBe(
      `NATS at nats://${address} turned down the credentials. Check TROUPE_BUS.`,
    );
  });

  it("holds a token, and several servers", async () => {
    const address = await serverWith("--auth", "s3cret-token");
    expect(await attempt(`nats://s3cret-token@127.0.0.1:${await freePort()},${address}`)).toBe("connected");
  });

  it("names a credentials file", async () => {
    const { dir, config } = operatorSetUp();
    const address = await serverWith("--config", config);

    expect(await attempt(`nats://${address}?creds=user.creds`, dir)).toBe("connected");
    expect(await attempt(`nats://${address}`, dir)).toContain("turned down the credentials");
  });

  it("says what is wrong with it", async () => {
    const port = await freePort();
    const plain = await startNats([]);
    onTestFinished(plain.close);

    expect(await attempt(`nats://ann:hunter2@127.0.0.1:${port}`)).toMatch(
      `NATS at nats://127.0.0.1:${port} cannot be reached: connection refused.`,
    );
    expect(await attempt(`http://ann:hunter2@127.0.0.1:${port}`)).toMatch(/^The bus address http:\/\/127\S+ is not of/);
    expect(await attempt(`${plain.url}?cred=x`)).toContain('Did you mean "creds"?');
    expect(await attempt(`${plain.url}?ca=missing.pem`)).toContain('"ca" file that cannot be read');
    expect(await attempt(plain.url.replace("nats:", "tls:"))).toContain("does not offer TLS");
    expect(await attempt(plain.url)).toContain("without JetStream");
  });
});

describe.skipIf(!hasNats || !hasOpenssl)("NATS over TLS (needs nats-server and openssl)", () => {
  function certificateFor(names: string) {
    const dir = folder();
    const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
    const subject = ["-subj", "/CN=test", "-addext", `subjectAltName=${names}`];
    execFileSync("openssl", [...options.split(" "), ...subject], { cwd: dir, stdio: "ignore" });

    const [cert, key] = ["cert.pem", "key.pem"].map((file) => join(dir, file));
    return { dir, cert, flags: ["--tls", "--tlscert", cert, "--tlskey", key] };
  }

  it("checks the server's certificate, and can show its own", async () => {
    const { dir, cert, flags } = certificateFor("IP:127.0.0.1");
    const address = await serverWith(...flags, "--tlsverify", "--tlscacert", cert);

    expect(await attempt(`tls://${address}?ca=cert.pem&cert=cert.pem&key=key.pem`, dir)).toBe("connected");
    expect(await attempt(`tls://${address}?ca=cert.pem`, dir)).toContain(`NATS at tls://${address}`);
    expect(await attempt(`tls://${address}`, dir)).toContain("certificate that is not trusted");
  });

  it("turns down a certificate for another name", async () => {
    const { dir, flags } = certificateFor("DNS:localhost");
    expect(await attempt(`tls://${await serverWith(...flags)}?ca=cert.pem`, dir)).toContain("not trusted");
  });
});

/** An operator, an account with JetStream, and a user, as NATS's own tools would make them. */
function operatorSetUp() {
  const [operator, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const user = nkeys.createUser();
  const base64 = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");

  function jwt(issuer: typeof user, subject: typeof user, nats: object) {
    const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), iat: 1, nats: { ...nats, version: 2 } };
    const text = `${base64({ typ: "JWT", alg: "ed25519-nkey" })}.${base64(claims)}`;
    return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString("base64url")}`;
  }

  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, disk_storage: -1, streams: -1, consumer: -1 };
  const block = (name: string, text: string) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;

  const dir = folder({
    "user.creds":
      block("NATS USER JWT", jwt(account, user, { type: "user", ...unlimited })) +
      block("USER NKEY SEED", Buffer.from(user.getSeed()).toString()),
    "nats.conf": {
      operator: jwt(operator, operator, { type: "operator" }),
      system_account: system.getPublicKey(),
      resolver: "MEMORY",
      resolver_preload: {
        [system.getPublicKey()]: jwt(operator, system, { type: "account" }),
        [account.getPublicKey()]: jwt(operator, account, { type: "account", limits }),
      },
    },
  });
  return { dir, config: join(dir, "nats.conf") };
}
