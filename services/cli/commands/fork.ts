import { Forked } from "../../../commands/fork.ts";
import type { ForkOptions } from "../../runs/run.ts";
import { type DriveOptions, driveExisting } from "../drive.ts";
import { readOutput } from "../json-argument.ts";
import { say } from "../terminal/output.ts";

export async function fork(id: string, options: DriveOptions & ForkOptions & { result?: string }): Promise<number> {
  const { json: _, detach: __, result, ...asked } = options;
  const changes = { ...asked, result: result === undefined ? undefined : await readOutput(result) };

  return driveExisting(id, { ...options, isNew: true }, async (_run, troupe) => {
    const { answer } = await troupe.send({ type: "run.fork", to: id, data: changes });
    const forked = Forked.parse(answer);

    for (const note of forked.notes) say(note);
    return troupe.resume(forked.id);
  });
}
