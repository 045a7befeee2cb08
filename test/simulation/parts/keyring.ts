import assert from "node:assert/strict";
import { Problem } from "../../../commands/problem.ts";
import { hashOf } from "../../../services/access/keyring.ts";
import type { Client } from "../client.ts";
import type { Part } from "./part.ts";

/** Two people want a token of one name, and one of them gets it. Once it is revoked, no host knows it. */
export const keyring: Part = {
  name: "keyring",
  weight: 2,

  async play(client) {
    const answers = await Promise.all([issue(client), issue(client)]);
    const keys = await client.insist(({ services }) => services.keyring.keys());

    assert.equal(keys.length, 1, "tokens of one name");
    for (const answer of answers) {
      if (!(answer instanceof Problem)) assert.equal(hashOf(answer.token), keys[0]?.hash, "a token that was given out");
    }

    await client.ask(({ services }) => services.keyring.revoke("robot", "admin").catch(unlessGone));
    const left = await client.insist(({ services }) => services.keyring.keys());
    assert(!left.some(({ hash }) => hash === keys[0]?.hash), "a revoked token is still known");
  },
};

function issue(client: Client) {
  return client.ask(({ services }) => services.keyring.issue({ name: "robot", grants: [{ role: "viewer" }] }, "admin"));
}

/** An earlier try may have revoked it. */
function unlessGone(error: unknown) {
  if (!(error instanceof Problem && error.code === "not_found")) throw error;
}
