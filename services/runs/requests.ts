import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { type ApprovalQuery, STANDING_APPROVALS } from "../../commands/tool.ts";
import { idOf, isWithin, rootOf } from "../../events/address.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Projector } from "../projections/projector.ts";
import { REQUESTS, type RequestRow, requestKey } from "../projections/requests.ts";

const NOUNS = { approval: "approval", message: "question", unknown: "unknown outcome" };

/** What an answer says about the request that it is for. */
interface Clues {
  kind: RequestRow["kind"];
  request: string | undefined;
  commandId: string | undefined;
}

/** Finds what people have been asked, anywhere in a run's tree. */
export class Requests {
  readonly #views: Projector;

  constructor(projector: Projector) {
    this.#views = projector;
  }

  /** Oldest first, as far as the views have come. */
  async open(stream: string): Promise<RequestRow[]> {
    const where = { root: rootOf(stream), status: "open" };
    return (await this.#views.select(REQUESTS, { where, orderBy: "position" })).filter(({ run }) =>
      isWithin(run, stream),
    );
  }

  /** The request that an answer is for. If it names none, at most one of its kind may be open. */
  async addressed(stream: string, { kind, request, commandId }: Clues): Promise<RequestRow | undefined> {
    const open = (await this.open(stream)).filter((row) => row.kind === kind);
    const ids = open.map((row) => row.request);
    const run = `Run "${idOf(stream)}"`;

    // A command that is sent again goes where it went before, and not to whatever is open now. This is read
    // after the open requests, so that an answer which lands in between is seen here.
    const [earlier] =
      commandId === undefined
        ? []
        : await this.#views.select(REQUESTS, { where: { root: rootOf(stream), answered_by: commandId } });
    if (earlier) return earlier;

    if (request !== undefined) {
      const [named] = await this.#views.select(REQUESTS, { where: { id: requestKey(stream, request) } });
      if (!named) throw new Problem("not_found", `${run} has no request "${request}".${suggest(request, ids)}`);
      return named;
    }

    if (open.length > 1) {
      throw new Problem("invalid", `${run} is waiting on ${open.length} ${NOUNS[kind]}s. Name one: ${ids.join(", ")}.`);
    }
    return open[0];
  }

  noneOpen(stream: string, kind: RequestRow["kind"]): Problem {
    return new Problem("refused", `Run "${idOf(stream)}" is not waiting on any ${NOUNS[kind]}.`);
  }

  serve(bus: Bus): void {
    bus.serve<ApprovalQuery>(STANDING_APPROVALS, (query) => this.#isAlwaysApproved(query));
  }

  async #isAlwaysApproved({ stream, tool, scope, role }: ApprovalQuery): Promise<boolean> {
    await this.#views.catchUp();

    const where = { root: rootOf(stream), status: "always", tool, scope, role: role ?? null };
    return (await this.#views.select(REQUESTS, { where, limit: 1 })).length > 0;
  }
}
