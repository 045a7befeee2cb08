// One folder, run either way, so that a test can hold both to the same behaviour.
import { onTestFinished } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import type { Definition } from "../../services/project/plugins/plugins.ts";
import type { InnerOptions } from "../../services/system/base.ts";
import { openTroupe, type Troupe } from "../../services/system/troupe.ts";
import { type Files, project } from "../support/folder.ts";
import { type Respond, scriptedModel } from "../support/scripted-model.ts";
import { hasNats } from "../support/servers/nats.ts";
import { cluster } from "./in-process.ts";

interface Cast {
  plugins?: Definition[];
  respond?: Respond;
}

interface Stage {
  dir: string;
  requests: ModelRequest[];
  troupe: Troupe;
  /** Another client, which does no work. */
  client(sender: string): Promise<Troupe>;
  /** Replaces whatever runs the actors, which reads the folder anew. Returns a client that is still open. */
  restart(): Promise<Troupe>;
}

const { PATH } = process.env;

async function embedded(files: Files, { plugins, respond = () => "Done." }: Cast = {}): Promise<Stage> {
  const dir = project(files);
  const { requests, connect } = scriptedModel(respond);

  async function join(options: InnerOptions) {
    const env = { TROUPE_MODEL: "script/test", PATH };
    const troupe = await openTroupe({ dir, env, plugins, adapters: { connect }, ...options });
    onTestFinished(() => troupe.close());
    return troupe;
  }

  const troupe = await join({ drives: "all" });
  return {
    dir,
    requests,
    troupe,
    client: (sender) => join({ drives: "none", sender }),
    restart: () => troupe.close().then(() => join({ drives: "all" })),
  };
}

/** The actors are on one host, and the tools on another. */
export async function clustered(files: Files, cast: Cast = {}) {
  const { dir, env, requests, join, client: bare } = await cluster(files, cast);
  const hostActors = () => join({ actors: ["agent", "workflow", "provider:script"] });

  const actors = await hostActors();
  const [troupe] = await Promise.all([join(), join({ actors: ["tools"], env: { ...env, PATH } })]);

  const stage: Stage = {
    dir,
    requests,
    troupe,
    client: (sender) => join({ sender }),

    async restart() {
      await actors.close();
      await hostActors();
      return troupe;
    },
  };
  return { ...stage, join, bare };
}

export const MODES = [
  { mode: "embedded", isPossible: true, stage: embedded },
  { mode: "in a cluster (needs nats-server)", isPossible: hasNats, stage: clustered },
];
