import { createHmac } from "node:crypto";
import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { WEBHOOK, type WebhookRequest } from "../../commands/webhook.ts";
import { idOf, rootOf } from "../../events/address.ts";
import { messageOf } from "../../events/failure.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import type { Webhook } from "../project/settings/settings.ts";
import { requestRowOf } from "../projections/requests.ts";
import { budgetWait, requestWait } from "../runs/waits.ts";

/** Before each try. A command that follows the run stays until they are over, so they are few. */
const PAUSES = [0, 1000, 4000];
const ANSWER_WITHIN = 5000;

const WAITS_FOR = {
  approval: "an approval",
  message: "a message",
  unknown: "somebody to settle an unknown outcome",
  budget: "a higher cost cap",
};

interface Trouble {
  cause: string;
  isTransient: boolean;
}

/** Tells a project's webhook that a run has begun to wait for a person: at least once, unless it cannot be reached. */
export function serveWebhook(webhook: Webhook, { bus, clock }: { bus: Bus; clock: Clock }): void {
  bus.serve<Call<WebhookRequest>>(WEBHOOK, async (call, signal): Promise<Outcome> => {
    let trouble: Trouble | undefined;

    for (const pause of PAUSES) {
      if (pause > 0) await sleep(clock, pause, signal);

      trouble = await post(webhook, call, clock, signal);
      if (!trouble?.isTransient || signal.aborted) break;
    }

    // The rest of a webhook's address is often its secret.
    if (trouble) return failed("webhook", `${new URL(webhook.url).origin} ${trouble.cause}.`);
    return { status: "done", value: null };
  });
}

/** `text` is what chat services show. They obey markup in it, so it holds nothing that a model wrote. */
function bodyOf({ stream, key, input: event }: Call<WebhookRequest>): string {
  const run = idOf(rootOf(stream));
  const wait =
    event.type === "budget.reached" ? budgetWait(stream, event.data) : requestWait(requestRowOf(stream, event));
  const text = `Run ${run.replace(/[^\p{L}\p{N}_.-]/gu, "_")} is waiting for ${WAITS_FOR[wait.kind]}.`;

  return JSON.stringify({ type: "run.waiting", id: key, run, wait, text });
}

async function post(
  { url, secret }: Webhook,
  call: Call<WebhookRequest>,
  clock: Clock,
  stop: AbortSignal,
): Promise<Trouble | undefined> {
  const overdue = new AbortController();
  const signal = AbortSignal.any([stop, overdue.signal]);
  const cancel = clock.after(ANSWER_WITHIN, () => overdue.abort());

  const body = bodyOf(call);
  const headers = new Headers({ "content-type": "application/json", "idempotency-key": call.key });
  if (secret) headers.set("troupe-signature", `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`);

  try {
    const {
      ok,
      status,
      body: answer,
    } = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
    await answer?.cancel();

    return ok ? undefined : { cause: `answered with status ${status}`, isTransient: status === 429 || status >= 500 };
  } catch (error) {
    const cause = overdue.signal.aborted ? "no answer came" : messageOf(Object(error).cause ?? error);
    return { cause: `could not be reached: ${cause}`, isTransient: true };
  } finally {
    cancel();
  }
}
