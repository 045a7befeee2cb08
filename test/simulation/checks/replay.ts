import assert from "node:assert/strict";
import type { Logged } from "../../../events/commit.ts";
import { isTombstone } from "../../../infra/log/port.ts";
import { Decoder } from "../../../services/kernel/codec.ts";
import type { Image } from "../../../services/kernel/image.ts";
import { firstImage, fold, verified } from "../../../services/kernel/replay.ts";
import { MARK } from "../../../services/migration/marks.ts";
import type { Host } from "../host.ts";
import type { World } from "../world.ts";

/** At every commit, a replay gives the state that the live host had, and wants the effects that are open. */
export async function checkReplay(world: World, [host]: Host[]) {
  const source = { ...(host as Host).services, decoder: decoderOf(world, host as Host) };
  const images = new Map<string, Image>();
  const twins: Twins = new Map();

  for (const commit of await commitsIn(world)) {
    if (commit.kind === MARK || isTombstone(commit)) continue;

    const before = images.get(commit.stream) ?? firstImage(source, commit);
    const image = verified(fold(source, before, await source.decoder.inflate(commit)));
    images.set(commit.stream, image);

    assert(!image.defect, `${commit.stream}: ${image.defect}`);

    const live = world.liveStates.get(commit.id);
    if (!live) continue;

    const isLive = isSame(live.value, image.state.value, twins) && isSame(live.context, image.state.context, twins);
    assert(isLive, `${commit.stream} replays to another state at version ${commit.version}`);
    world.count("states compared");
  }
}

/** One that reads the log itself, with no delay. */
export function decoderOf({ log }: World, { services }: Host) {
  return new Decoder(log, (kind) => services.actors.get(kind)?.events);
}

export async function commitsIn({ log }: World) {
  const commits: Logged[] = [];

  for (;;) {
    const page = await log.readAll(commits.at(-1)?.position ?? "");
    if (page.length === 0) return commits;
    commits.push(...page);
  }
}

/** Objects that have been found equal. States share most of their parts, so only what is new is compared. */
type Twins = Map<object, object>;

function isSame(a: unknown, b: unknown, twins: Twins): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return Object.is(a, b);
  if (a === b || twins.get(a) === b) return true;
  if (a instanceof Map && b instanceof Map) return isSame([...a], [...b], twins);

  for (const key in a) if (!isSame(Reflect.get(a, key), Reflect.get(b, key), twins)) return false;
  for (const key in b) if (!(key in a) && Reflect.get(b, key) !== undefined) return false;

  twins.set(a, b);
  return true;
}
