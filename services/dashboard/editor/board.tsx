import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { type ReactNode, useState } from "react";
import type { JsonObject } from "../../../events/json.ts";
import type { Point } from "../parts/layout.ts";
import { amend, usePlace } from "../parts/place.ts";
import { useCatalogue } from "../session/queries.ts";
import { useSession } from "../session/session.ts";
import { Canvas } from "./canvas.tsx";
import { addStep } from "./edits.ts";
import { Inspector } from "./inspector.tsx";
import type { Outline } from "./outline.ts";
import { type Offer, offersOf, Palette } from "./palette.tsx";
import type { Draft } from "./use-draft.ts";

interface BoardProps {
  name: string;
  outline: Outline;
  draft: Draft;
  flawed: ReadonlySet<string>;
}

export function Board({ name, outline, draft, flawed }: BoardProps): ReactNode {
  const { client, can } = useSession();
  const mayEdit = can("admin");
  const asked = usePlace().query.step;

  // Where the user has put steps. The file has no place for this, so it lasts only as long as the page.
  const [places, setPlaces] = useState<ReadonlyMap<string, Point>>(new Map());

  const tools = useQuery({
    queryKey: ["tools"],
    queryFn: () => client.tools(),
    enabled: mayEdit,
    refetchInterval: false,
    meta: { isCostly: true },
  });
  const offers = offersOf(useCatalogue().data, tools.data, name);

  const step = outline.steps.find(({ id }) => id === asked);
  const schema: JsonObject | undefined = offers.find(
    ({ kind, name: target }) => kind === step?.kind && target === step?.target,
  )?.input;

  function add({ name: target, fields }: Offer): string {
    const stem = target
      .replace(/^.*[:.]/, "")
      .replace(/\W+/g, "_")
      .replace(/^(?![a-z])/i, "step_");
    let id = stem;

    for (let count = 2; outline.steps.some((each) => each.id === id); count++) id = `${stem}_${count}`;

    draft.apply(addStep(id, fields));
    amend({ step: id });
    return id;
  }

  return (
    <div className={mayEdit ? "board" : "board fixed"}>
      {mayEdit && <Palette offers={offers} problems={tools.data?.problems ?? []} onPick={add} />}

      <ReactFlowProvider>
        <Canvas
          {...{ steps: outline.steps, chosen: step?.id, flawed, places, setPlaces, mayEdit, apply: draft.apply }}
          onDrop={(key) => {
            const offer = offers.find((each) => each.key === key);
            return offer && add(offer);
          }}
        />
      </ReactFlowProvider>

      <fieldset className="card inspector stack" disabled={!mayEdit}>
        <Inspector
          key={`${step ? outline.steps.indexOf(step) : ""} ${draft.epoch}`}
          {...{ outline, step, schema, apply: draft.apply }}
        />
      </fieldset>
    </div>
  );
}
