import type { ForkOptions } from "../../runs/run.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { read } from "../read-only.ts";
import { outputFrom } from "../terminal/input.ts";

export async function fork(id: string, options: DriveOptions & ForkOptions & { result?: string }): Promise<number> {
  const { json: _, detach: __, result, ...asked } = options;
  const changes = { ...asked, result: result === undefined ? undefined : outputFrom(result) };

  await read((troupe) => troupe.find(id));
  return drive({ ...options, isNew: true }, async (troupe) => (await troupe.find(id)).fork(changes));
}
