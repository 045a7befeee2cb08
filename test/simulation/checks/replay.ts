import { expect } from "vitest";
import type { Image } from "../../../services/kernel/image.ts";
import { replay } from "../../../services/kernel/replay.ts";
import { type Outcome, stateText } from "../simulate.ts";

/** At every commit, a replay gives the state that the live host had, and wants the effects that are open. */
export async function checkReplay({ world, commits, survivor }: Outcome) {
  const images = new Map<string, Image | undefined>();

  for (const commit of commits) {
    const log = {
      ...survivor.services.log,
      read: async (_stream: string, after: number) => (after < commit.version ? [commit] : []),
    };
    const image = await replay({ ...survivor.services, log }, commit.stream, images.get(commit.stream));
    images.set(commit.stream, image);

    expect(image?.defect, commit.stream).toBeUndefined();
    expect(image && stateText(image.state), commit.stream).toBe(world.liveStates.get(commit.id));
  }
}
