import type { Budget } from "../../actors/budget/machine.ts";
import type { ForkRequest } from "../../commands/fork.ts";
import type { CommandLetter, Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { budgetOf, idOf, pathOf } from "../../events/address.ts";
import type { Logged, Origin } from "../../events/commit.ts";
import type { Fork } from "../../events/fork.ts";
import { imagesAfter } from "../history/copy.ts";
import { type Loans, loansAfter, type Stock } from "../history/loans.ts";
import { placeOf } from "../history/record.ts";
import { openToolCalls } from "../history/tool-calls.ts";
import type { Sealed } from "../kernel/codec.ts";
import { Draft } from "../kernel/draft.ts";
import type { Ports } from "../kernel/host.ts";
import { blankImage } from "../kernel/image.ts";
import { settle, take } from "../kernel/inputs.ts";
import { entriesIn, entryOf } from "../kernel/ledger.ts";
import type { Cut } from "./cut.ts";
import { unrecorded } from "./desk.ts";
import { deedsIn } from "./originals.ts";

type Parts = Pick<Ports, "log" | "decoder" | "actors" | "clock" | "scrub" | "newId">;

interface Terms {
  root: string;
  fork: Fork;
  /** Who asked for it. */
  from: string;
  stock: Stock;
}

/** Decides the first commit of its own that each actor of a fork has. Its methods throw a `Problem` to refuse. */
export class Parting {
  readonly #parts: Parts;
  readonly #terms: Terms;
  readonly #loans: Loans;
  /** Milliseconds since the last commit that it shares. */
  readonly #gap: number;
  readonly #drafts = new Map<string, Draft>();

  constructor(copies: Logged[], terms: Terms, parts: Parts) {
    this.#parts = parts;
    this.#terms = terms;
    this.#loans = loansAfter(deedsIn(copies, parts), terms.stock);
    this.#gap = parts.clock.now() - (copies.at(-1)?.at ?? parts.clock.now());

    for (const [stream, image] of imagesAfter(copies, parts)) {
      if (image.defect) throw new Problem("refused", `"${idOf(stream)}" could not go on from there: ${image.defect}.`);

      const draft = new Draft(image, parts.clock.now(), parts.scrub);
      for (const { key } of entriesIn(image.ledger.running)) draft.change(["release", key]);
      this.#drafts.set(stream, draft);
    }
  }

  follow(cut: Cut, { model, message, maxCost }: ForkRequest, changesAgent: boolean): void {
    const isRecast = changesAgent || model !== undefined;
    const isToldMore = message !== undefined && !(cut.instead && "command" in cut.instead);

    for (const { image } of this.#gap > 0 ? this.#active() : []) {
      if ("run.delay" in image.actor.commands) this.#tell(image.stream, "run.delay", { milliseconds: this.#gap }, "");
    }

    if (cut.instead) this.#replace(cut, cut.instead);
    if (isRecast || isToldMore) this.#checkIsUnfinished();
    if (isToldMore) this.#say(message, cut);

    for (const { image } of this.#active()) {
      const isInterrupted = isRecast || (isToldMore && image.stream === this.#terms.root);

      if (image.actor.kind === "agent") this.#checkHasNoWorktree(image.stream);
      if (image.actor.kind === "agent" && isInterrupted)
        this.#tell(image.stream, "agent.recast", this.#terms.fork.recast ?? {});
      if (image.actor.kind === "budget") this.#releaseReservations(image.state.context);
      this.#askAgain(image.stream);
    }

    if (maxCost !== undefined) this.#fund(maxCost);
  }

  /** Those that are not in the log yet. */
  async commits(idOf: (stream: string) => string): Promise<Sealed[]> {
    const commits: Sealed[] = [];

    for (const [stream, draft] of this.#drafts) {
      const sealed = draft.seal(idOf(stream), undefined);
      if (draft.isEmpty && sealed.commit.wake === undefined) continue;

      const [next] = await this.#parts.log.read(stream, draft.image.version);
      if (!next) commits.push(sealed);
    }
    return commits;
  }

  #active(): Draft[] {
    return [...this.#drafts.values()].filter(({ image }) => image.state.status === "active");
  }

  #replace({ move: { commit } }: Cut, instead: NonNullable<Cut["instead"]>): void {
    const stream = this.#terms.root + pathOf(commit.stream);
    if (!this.#drafts.has(stream)) this.#begin(stream, commit.kind, { ...commit.origin, fork: this.#terms.fork });

    if ("key" in instead) this.#settle(stream, instead.key, instead.outcome);
    else this.#tell(stream, instead.command.type, instead.command.data);
  }

  #say(text: string, { move, event }: Cut): void {
    const { root, from } = this.#terms;
    const isAnswer = event.type === "question.asked" && move.commit.kind !== "conversation";
    const [stream, request] = isAnswer ? [root + pathOf(move.commit.stream), event.data.request] : [root];

    this.#tell(stream, "run.say", { text, request, by: { name: from, roles: [] } });
  }

  /** The calls that they were held for are the original's to pay. */
  #releaseReservations({ reservations }: Budget): void {
    for (const [agent, { call }] of reservations.entries()) {
      this.#tell(budgetOf(this.#terms.root), "budget.settle", { agent, call, cost: 0 }, "");
    }
  }

  /** An approval was for the original alone. */
  #askAgain(stream: string): void {
    const { stock, fork } = this.#terms;
    const { actor, state, wanted } = this.#draft(stream).image;

    for (const { id, attempt, tool, input, approved, phase } of openToolCalls(actor.kind, state)) {
      if (!tool || tool.readOnly || !approved || phase !== "running") continue;

      const asking = { tool: tool.name, input, place: placeOf(stream, id, attempt) };
      if (fork.calls !== "repeat" && this.#loans.lend(asking, stock)) continue;

      const [key] =
        wanted.effects.entries().find(([, effect]) => effect.type === "call" && effect.identity === id) ?? [];
      if (key !== undefined) this.#settle(stream, key, unrecorded(fork));
    }
  }

  #fund(cap: number): void {
    const stream = budgetOf(this.#terms.root);

    if (!this.#drafts.has(stream)) this.#begin(stream, "budget", {});
    this.#tell(stream, "budget.change", { account: "", cap });
  }

  #checkIsUnfinished(): void {
    const { root, fork } = this.#terms;
    if (this.#draft(root).image.state.status === "active") return;

    const remedy = `Choose an earlier event, such as an agent.turn.started: troupe events ${idOf(fork.of)}`;
    throw new Problem(
      "invalid",
      `The run had ended with event ${fork.at}'s commit, so nothing would change. ${remedy}`,
    );
  }

  #checkHasNoWorktree(stream: string): void {
    const { definition, loop } = this.#draft(stream).image.state.context;
    if (!loop || !definition.until?.worktree) return;

    const remedy = "Fork at an event before its agent.loop.prepared, and it gets one of its own.";
    throw new Problem("refused", `There, ${definition.name} was at work in the original's worktree. ${remedy}`);
  }

  #begin(stream: string, kind: string, origin: Origin): void {
    const { actors, clock, scrub } = this.#parts;
    const actor = actors.get(kind);
    if (actor) this.#drafts.set(stream, new Draft(blankImage(actor, stream, origin), clock.now(), scrub));
  }

  #tell(stream: string, type: string, data: unknown, from = this.#terms.from): void {
    const draft = this.#draft(stream);
    const letter: CommandLetter = {
      type: "command",
      stream,
      kind: draft.image.actor.kind,
      command: { type, data },
      from,
    };

    const refusal = take(draft, letter, this.#parts.newId);
    if (refusal) throw refusal;
  }

  #settle(stream: string, key: string, outcome: Outcome): void {
    const draft = this.#draft(stream);
    const entry = entryOf(draft.image.ledger, key);

    const refusal = entry && settle(draft, entry, outcome);
    if (!entry || refusal) throw new Problem("invalid", `"${key}" cannot take that result. ${refusal?.message ?? ""}`);
  }

  #draft(stream: string): Draft {
    return this.#drafts.get(stream) as Draft;
  }
}
