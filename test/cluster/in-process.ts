import { onTestFinished } from "vitest";
import type { InnerOptions } from "../../services/system/base.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { type Files, project } from "../support/folder.ts";
import { natsClient } from "../support/nats-client.ts";
import { type Respond, scriptedModel } from "../support/scripted-model.ts";
import { startNats } from "../support/servers/nats.ts";

/** Hosts in this process, on a real NATS server, with a scripted model and one folder's SQLite log. */
export async function cluster(files: Files = {}, shared: InnerOptions & { respond?: Respond } = {}) {
  const nats = await startNats();
  const dir = project({ "agents/helper.yaml": { instructions: "Help." }, ...files });
  const env = { TROUPE_BUS: nats.url, TROUPE_MODEL: "script/test" };
  const { requests, connect } = scriptedModel(shared.respond ?? (() => "Done."));
  onTestFinished(nats.close);

  async function join(options: InnerOptions = {}) {
    const troupe = await openTroupe({ dir, env, adapters: { connect }, ...shared, ...options });
    onTestFinished(() => troupe.close());
    return troupe;
  }

  return { nats, dir, env, requests, join, client: await natsClient(nats.url) };
}
