import type { Sandbox } from "../../infra/sandbox/port.ts";

let adapter: Promise<Sandbox> | undefined;

function loaded(): Promise<Sandbox> {
  adapter ??= import("../../infra/sandbox/bubblewrap/sandbox.ts").then(({ bubblewrap }) => bubblewrap());
  return adapter;
}

/** This machine's. It is loaded and tried when a command first needs it. */
export const systemSandbox: Sandbox = {
  obstacle: async () => (await loaded()).obstacle(),
  open: async (confinement, start) => (await loaded()).open(confinement, start),
};
