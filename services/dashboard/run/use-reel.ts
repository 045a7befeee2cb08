import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { follow, throttled } from "../session/live.ts";
import { useSession } from "../session/session.ts";
import { Reel } from "./reel.ts";

const DRAW_EVERY = 50;
/** While a long history is read, drawing is most of the work. */
const DRAW_HISTORY_EVERY = 250;
const SUMMARISE_EVERY = 400;

/** Follows a run. The component is drawn again as its reel grows. */
export function useReel(id: string): { reel: Reel; error: Error | undefined } {
  const { client } = useSession();
  const queries = useQueryClient();
  const [state, setState] = useState<ReturnType<typeof useReel>>(() => ({ reel: new Reel(), error: undefined }));

  useEffect(() => {
    const reel = new Reel();
    let error: Error | undefined;

    const draw = throttled(DRAW_EVERY, () => setState({ reel, error }));
    const drawHistory = throttled(DRAW_HISTORY_EVERY, draw);
    const summarise = throttled(SUMMARISE_EVERY, () =>
      queries.invalidateQueries({ queryKey: ["run", id] }, { cancelRefetch: false }),
    );

    return follow((options) => client.run(id).updates(options), {
      onUpdate(update) {
        if (update.type === "delta") reel.write(update.delta);
        if (update.type === "event") reel.add(update.event);
        if (update.type === "ready") reel.isCaughtUp = true;

        if (update.type === "event" && reel.isCaughtUp) summarise();
        if (reel.isCaughtUp || reel.events.length === 1) draw();
        else drawHistory();
      },

      onEnd(failure) {
        error = failure;
        reel.isCaughtUp = true;
        draw();
        summarise();
      },
    });
  }, [client, queries, id]);

  return state;
}
