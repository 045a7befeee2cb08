import { expect, it } from "vitest";
import { Draft } from "../../services/kernel/draft.ts";
import { blankImage } from "../../services/kernel/image.ts";
import { take } from "../../services/kernel/inputs.ts";
import { errand } from "../support/actors.ts";

it("does not take news that a child has started for news that it has been told to stop", () => {
  const message = { type: "errand.start", data: {} };
  const actor = errand(() => ({ type: "child", kind: "errand", start: () => message, stop: message }));
  const draft = new Draft(blankImage(actor, "errand:e"), 0, (text) => text);
  const deliver = (stopped: boolean) => take(draft, { type: "delivered", key: "job", opened: 0, stopped }, () => "id");

  take(draft, { type: "command", stream: "errand:e", kind: "errand", command: message }, () => "id");

  deliver(false);
  expect(draft.image.ledger.pending.get("job")).toMatchObject({ stopped: true });
  deliver(true);
  expect(draft.image.ledger.pending.size).toBe(0);
});
