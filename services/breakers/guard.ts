// Tools and agents that keep timing out are cooled. The kernel knows neither, so this stands between it and the bus.
import type { Admission } from "../../commands/breaker.ts";
import {
  CANCELLED,
  type Call,
  type CommandLetter,
  type Letter,
  type Outcome,
  type Receipt,
} from "../../commands/letter.ts";
import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { actorStream } from "../../events/address.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Failure } from "../../events/failure.ts";
import { isObject } from "../../events/json.ts";
import type { Ending } from "../../events/run.ts";
import { type Bus, intercepted, type RequestOptions } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Logger } from "../logging/logger.ts";

const TOOLS = toolSubject("");

interface Parts {
  bus: Bus;
  log: Log;
  clock: Clock;
  logger: Logger;
  record(letter: CommandLetter): Promise<Receipt>;
}

export class Guard {
  readonly #parts: Parts;
  /** The breakers with nothing against them, which need not be asked until the log says otherwise. */
  readonly #sound = new Set<string>();
  #changes = 0;

  constructor(parts: Parts) {
    this.#parts = parts;

    parts.log.watch(({ kind, stream }) => {
      if (kind !== "breaker") return;
      this.#changes++;
      this.#sound.delete(stream);
    });
  }

  /** The bus, as the kernel should use it. */
  get bus(): Bus {
    return intercepted(
      this.#parts.bus,
      (subject, request, options) =>
        subject.startsWith(TOOLS) && this.#callTool(subject, request as Call<ToolRequest>, options),
    );
  }

  /** Tells a child agent, as it starts, that it is cooling. And hears how each one ended. */
  async inspect(letter: Letter): Promise<Letter> {
    if (letter.type === "result" && letter.outcome.status === "done" && isObject(letter.outcome.value)) {
      const { status, error, trail } = letter.outcome.value as Ending;
      const hasTimedOut = error?.code === "timeout";

      if (trail?.agent !== undefined && (hasTimedOut || status === "completed")) {
        await this.#report(`agent ${trail.agent}`, trail.startedAt ?? 0, hasTimedOut);
      }
    }

    if (letter.type !== "command" || letter.command.type !== "agent.launch") return letter;

    const { command, stream } = letter;
    const data = command.data as { agent: string };
    const cooling = await this.#admit(`agent ${data.agent}`, stream);
    return cooling ? { ...letter, command: { ...command, data: { ...data, cooling } } } : letter;
  }

  /** A step's own timeout has its own breaker, or one impatient step would cool a tool for everyone. */
  async #callTool(subject: string, call: Call<ToolRequest>, options?: RequestOptions): Promise<Outcome> {
    const { bus, clock } = this.#parts;
    const { tool, action, timeout, undoes } = call.input;
    if (action !== "run" || undoes) return bus.request(subject, call, options);

    const name = `tool ${tool}${timeout ? ` within ${formatDuration(timeout)}` : ""}`;

    // An earlier attempt may have taken effect, and must not be reported as a failure.
    const isAsked = !this.#isSound(name) && call.attempt === 1 && !call.effect.includes(":retry-");
    const error = isAsked ? await this.#admit(name, call.key) : undefined;
    if (error) return { status: "failed", error };
    if (isAsked && options?.signal?.aborted) return CANCELLED;

    const startedAt = clock.now();
    const outcome = await bus.request<Outcome>(subject, call, options);

    const hasTimedOut =
      outcome.status === "unknown" || (outcome.status === "failed" && outcome.error.code === "timeout");
    const isNews = hasTimedOut || !this.#isSound(name);
    if (isNews && !options?.signal?.aborted) await this.#report(name, startedAt, hasTimedOut);
    return outcome;
  }

  #isSound(name: string): boolean {
    return this.#sound.has(actorStream("breaker", name));
  }

  async #admit(name: string, call: string): Promise<Failure | undefined> {
    const { until } = this.#isSound(name) ? {} : await this.#tell(name, "breaker.admit", { call });
    if (until === undefined) return undefined;

    const retryAfter = Math.max(0, until - this.#parts.clock.now());
    const message = `The ${name} keeps timing out, so it is left alone for ${formatDuration(retryAfter)}.`;
    return { code: "cooling", message, retryAfter };
  }

  async #report(name: string, startedAt: number, hasTimedOut: boolean): Promise<void> {
    if (hasTimedOut || !this.#isSound(name)) await this.#tell(name, "breaker.report", { startedAt, hasTimedOut });
  }

  /** A breaker only saves calls, so one that cannot be asked stops none. */
  async #tell(name: string, type: string, data: object): Promise<Partial<Admission>> {
    const { record, logger } = this.#parts;
    const [stream, changes] = [actorStream("breaker", name), this.#changes];

    try {
      const { answer } = await record({ type: "command", kind: "breaker", stream, command: { type, data } });
      const admission = (answer ?? { isSound: true }) as Partial<Admission>;

      if (admission.isSound && changes === this.#changes) this.#sound.add(stream);
      else this.#sound.delete(stream);
      return admission;
    } catch (error) {
      logger.warn({ stream, error }, "a breaker could not be asked");
      return {};
    }
  }
}
