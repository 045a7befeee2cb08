import type { Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import type { Commit } from "../../events/commit.ts";
import { sleep } from "../../infra/clock/port.ts";
import { type Appended, type Blobs, Erased, isErased } from "../../infra/log/port.ts";
import type { Draft } from "./draft.ts";
import { backoff, type Host } from "./host.ts";
import { type Image, withCommit } from "./image.ts";
import type { Input } from "./inputs.ts";
import { receiptFor } from "./receipt.ts";
import { replay } from "./replay.ts";
import { decideRound, type Round } from "./round.ts";
import { Runner } from "./runner.ts";

const MOST_WAITING_COMMANDS = 10_000;
/** Others can always win the race for a stream, so a command gives up in the end. A result never does. */
const MOST_CONFLICTS = 100;

interface Waiting {
  input: Input;
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

/** One actor on this host. It turns what arrives into commits, one at a time: load, decide, append, act. */
export class Mailbox {
  readonly #host: Host;
  readonly #stream: string;
  readonly #runner: Runner;
  /** Called whenever it has no calls in flight and nothing to commit. */
  readonly #onRest: () => void;
  #queue: Waiting[] = [];
  #image: Image | undefined;
  /** The highest version that is known to be in the log. */
  #head = 0;
  #mustRead = true;
  #isErased = false;
  #isPoked = false;
  #isWorking = false;
  #unfinished = 0;
  #conflicts = 0;

  constructor(host: Host, stream: string, onRest: () => void) {
    this.#host = host;
    this.#stream = stream;
    this.#onRest = onRest;
    this.#runner = new Runner(host, {
      post: (news) => this.post(news),
      poke: () => this.poke(),
      rested: () => this.#rest(),
    });
  }

  get image(): Image | undefined {
    return this.#image;
  }

  get isIdle(): boolean {
    return !this.#isWorking && this.#runner.isIdle;
  }

  get inFlight(): number {
    return this.#runner.inFlight;
  }

  /** It waits for calls of this host's and for nothing else, so a look at it would find nothing to do. */
  get isOnlyCalling(): boolean {
    const { ledger, owner } = this.#image ?? {};
    const isMine = this.#runner.hasCalls && owner === this.#host.presence.host;
    return isMine && !this.#mustRead && ledger?.pending.size === 0 && ledger.timing.size === 0;
  }

  /** Resolves once the input is on disk, or is found to change nothing. */
  post(input: Input): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      if (input.type === "command" && this.#queue.length >= MOST_WAITING_COMMANDS) {
        throw new Problem("busy", `${MOST_WAITING_COMMANDS} commands are waiting for "${this.#stream}". Send fewer.`);
      }

      this.#queue.push({ input, resolve, reject });
      void this.#work();
    });
  }

  /** Asks for a look at the actor though nothing has arrived: a timer may be due, or its owner dead. */
  poke(): void {
    this.#isPoked = true;
    void this.#work();
  }

  /** The log holds this version, whoever wrote it. */
  notice(version: number): void {
    this.#head = Math.max(this.#head, version);
    if (this.#isBehind) void this.#work();
  }

  /** Its tree has a tombstone. A child's own stream would never say so. */
  noticeErasure(): void {
    this.#isErased = true;
    this.poke();
  }

  dropTimer(): void {
    this.#runner.dropTimer();
  }

  giveUpSafeCalls(): void {
    this.#runner.giveUp();
  }

  get #isBehind(): boolean {
    return this.#head > (this.#image?.version ?? 0);
  }

  async #work(): Promise<void> {
    if (this.#isWorking) return;
    this.#isWorking = true;

    // Lets the rest of this turn's inputs join the same commit.
    await undefined;

    for (let failures = 0; this.#queue.length > 0 || this.#isPoked || this.#isBehind; ) {
      try {
        await this.#round();
        failures = 0;
      } catch (error) {
        if (error instanceof Erased) this.#forget(error);
        else this.#fail(error);
        if (this.#queue.length === 0) break;
        await sleep(this.#host.clock, backoff(failures++), this.#host.draining);
      }
    }

    this.#isWorking = false;
    this.#rest();
  }

  async #round(): Promise<void> {
    this.#isPoked = false;
    if (this.#isErased) throw new Erased(this.#stream);

    const isFresh = this.#mustRead || this.#isBehind;
    const waiting = this.#queue.slice();
    if (isFresh) await this.#catchUp();

    const begunAt = performance.now();
    const round = decideRound(this.#host, {
      stream: this.#stream,
      image: this.#image,
      inputs: waiting.map(({ input }) => input),
      hasCalls: this.#runner.hasCalls,
      unfinished: this.#unfinished,
    });

    if (round.draft && this.#needsCommit(round.draft, round)) {
      if (!(await this.#commit(round.draft, round.owner, begunAt))) return this.#conflict();
    } else if (!isFresh && round.answers.length > 0 && (await this.#catchUp())) {
      // No append checks this answer, and it rested on a stale image.
      return;
    }

    this.#conflicts = 0;
    this.#act(round);
  }

  #needsCommit(draft: Draft, { claim }: Round): boolean {
    const { owner, ledger } = draft.image;
    const standsBack = claim?.isBlocked === true && owner === this.#host.presence.host && ledger.running.size === 0;
    return !draft.isEmpty || standsBack;
  }

  async #catchUp(): Promise<boolean> {
    const before = this.#image;
    this.#image = await replay(this.#host, this.#stream, before);
    this.#mustRead = false;

    // A version that was heard of and cannot be read may have been deleted.
    if (this.#isBehind && (await isErased(this.#host.log, this.#stream))) throw new Erased(this.#stream);
    return this.#image !== before;
  }

  async #commit(draft: Draft, owner: string | undefined, begunAt: number): Promise<boolean> {
    const { commit, blobs } = draft.seal(this.#host.newId(), owner);
    const sealedAt = performance.now();
    const appended = await this.#append(commit, blobs);

    const after = appended.ok ? withCommit(draft.image, commit, appended.position) : undefined;
    const [deciding, appending] = [sealedAt - begunAt, performance.now() - sealedAt];
    this.#host.observe({ commit, before: this.#image, after, deciding, appending });
    if (!after) return false;

    this.#image = after;
    this.#unfinished = draft.isUnfinished ? this.#unfinished + 1 : 0;
    this.#isPoked ||= draft.isUnfinished;

    this.#host.logger.debug({ stream: commit.stream, version: commit.version, causes: commit.causes }, "committed");
    return true;
  }

  /** After an append of unknown fate, only the same commit may be sent, until the answer is definite. */
  async #append(commit: Commit, blobs: Blobs): Promise<Appended> {
    for (let failures = 0; ; failures++) {
      try {
        return await this.#host.log.append(commit, blobs);
      } catch (error) {
        if (error instanceof Erased) throw error;
        // An earlier attempt may have landed, and a refusal of this one says nothing about that.
        if (error instanceof Problem && (failures === 0 || this.#host.draining.aborted)) throw error;

        this.#host.logger.warn({ stream: commit.stream, error }, "an append got no answer");
        await sleep(this.#host.clock, backoff(failures));
      }
    }
  }

  #act({ answers, claim }: Round): void {
    if (this.#image) this.#runner.follow(this.#image, claim?.started ?? []);
    if (claim?.unserved) this.#host.report({ stream: this.#stream, unserved: claim.unserved });

    for (const [index, { input, resolve, reject }] of this.#queue.splice(0, answers.length).entries()) {
      try {
        if (answers[index]) reject(answers[index]);
        else resolve(receiptFor(this.#host, this.#stream, this.#image, input));
      } catch (error) {
        reject(error);
      }
    }
  }

  #conflict(): void {
    this.#mustRead = true;
    this.#isPoked = true;
    if (++this.#conflicts < MOST_CONFLICTS) return;

    this.#conflicts = 0;
    const problem = new Problem("busy", `Other processes keep writing to "${this.#stream}". Try again.`);
    this.#reject(problem, (input) => input.type === "command");
  }

  /** Results stay, to be tried again, unless the host is leaving: then the next owner takes their calls over. */
  #fail(error: unknown): void {
    this.#mustRead = true;
    this.#host.report({ stream: this.#stream, error });
    this.#reject(error, (input) => input.type === "command" || this.#host.draining.aborted);
  }

  /** News is dropped as stale news is, so that nobody goes on sending it. */
  #forget(error: Erased): void {
    this.#isErased = true;
    this.#image = undefined;
    this.#head = 0;
    this.#runner.abortAll();

    this.#reject(error, (input) => input.type === "command" || input.type === "release");
    for (const { input, resolve } of this.#queue.splice(0))
      resolve(receiptFor(this.#host, this.#stream, undefined, input));
  }

  #reject(error: unknown, isChosen: (input: Input) => boolean): void {
    for (const { input, reject } of this.#queue) if (isChosen(input)) reject(error);
    this.#queue = this.#queue.filter(({ input }) => !isChosen(input));
  }

  #rest(): void {
    if (!this.#isWorking && !this.#runner.hasCalls) this.#onRest();
  }
}
