import { isProblem, Problem } from "../../commands/problem.ts";
import { opensRequest } from "../../events/call.ts";
import type { Envelope } from "../../events/envelope.ts";
import { messageOf } from "../../events/failure.ts";
import type { Run } from "../runs/run.ts";
import { needsPerson, type WaitOf } from "../runs/waits.ts";
import type { Display } from "./progress/display.ts";
import { Composer, PROMPT } from "./terminal/composer.ts";
import { discardTypedAhead, editFrom, outputFrom, readLine } from "./terminal/input.ts";
import { say } from "./terminal/output.ts";
import { replyIn } from "./terminal/summary.ts";
import { describeWait } from "./terminal/waits.ts";

type Question = WaitOf<"approval" | "unknown">;

interface Choice {
  word: string;
  meaning?: string;
  /** More may follow on the line. */
  takesText?: boolean;
  /** Given the rest of the line. Without it, the choice leaves the request for later. */
  act?(rest: string): Promise<unknown>;
}

/** Puts a run's requests to the person at the terminal, one at a time, while the rest of the run goes on. */
export class Prompter {
  readonly #run: Run;
  readonly #display: Display;
  readonly #left = new AbortController();
  /** The tools and scopes that were answered with "always", for requests that were already open by then. */
  readonly #always = new Set<string>();
  /** The requests that need a role which this person lacks. */
  readonly #passedOver = new Set<string>();
  readonly #composer = new Composer();
  #isConversation = false;
  /** Ends the listening for messages in mid-run. */
  #overhearing: AbortController | undefined;
  #asking: { request: string; answered: AbortController } | undefined;
  #turn: Promise<void> = Promise.resolve();
  /** A conversation's reply that it has shown already. */
  lastReply: string | undefined;

  constructor(run: Run, display: Display) {
    this.#run = run;
    this.#display = display;
  }

  /** Aborted once no more will be asked: the person chose "later", or closed the input. */
  get left(): AbortSignal {
    return this.#left.signal;
  }

  notice({ type, data }: Envelope, isNew: boolean): void {
    if (type === "conversation.started") {
      this.#isConversation = true;
      this.#overhear().catch(() => this.#left.abort());
    } else if (opensRequest({ type })) {
      this.#turn = this.#turn.then(() => this.#ask(String(data.request))).catch(() => this.#left.abort());
    } else if (type === "agent.budget.reached" && isNew) {
      // Spending more is not a thing to agree to with one key, so the command ends and says how.
      this.#turn = this.#turn.then(() => this.#left.abort());
    } else if (this.#asking && data.request === this.#asking.request) {
      this.#asking.answered.abort();
    }
  }

  close(): Promise<void> {
    this.#left.abort();
    return this.#turn;
  }

  async #ask(request: string): Promise<void> {
    const answered = new AbortController();
    this.#asking = { request, answered };

    const summary = await this.#run.summary();
    const wait = summary.waiting.find(({ id }) => id === request);
    if (!wait || !needsPerson(wait) || wait.kind === "budget" || this.left.aborted) return;

    this.#overhearing?.abort();
    const resume = this.#display.pause();
    try {
      if (wait.kind === "message") await this.#listen(wait, replyIn(summary), answered.signal);
      else if (this.#always.has(coverOf(wait))) await this.#run.approve(request);
      else await this.#put(wait, answered.signal);
    } catch (error) {
      if (!(error instanceof Problem) || error.code !== "refused") throw error;
      say(error.message);
      this.#passedOver.add(request);
    } finally {
      resume();
    }

    if (await this.#isUpToOthers()) this.#left.abort();
    this.#overhear().catch(() => this.#left.abort());
  }

  async #isUpToOthers(): Promise<boolean> {
    const open = this.#passedOver.size > 0 ? (await this.#run.summary()).waiting.filter(needsPerson) : [];
    return open.length > 0 && open.every(({ id }) => this.#passedOver.has(id));
  }

  /** In a conversation, a line that is typed while the Coder works goes to it at once. */
  async #overhear(): Promise<void> {
    if (!this.#isConversation) return;

    this.#overhearing = new AbortController();
    const signal = AbortSignal.any([this.#overhearing.signal, this.left]);

    while (!signal.aborted) {
      const text = await this.#composer.read(signal, (line) => this.#display.typing(line && PROMPT + line));
      this.#display.typing("");
      if (text === undefined) return signal.aborted ? undefined : this.#left.abort();

      this.#display.note(PROMPT + text);
      this.#run.say(text).catch((error: unknown) => this.#display.note(`That was not sent. ${messageOf(error)}`));
    }
  }

  async #listen(wait: WaitOf<"message">, reply: string | undefined, answered: AbortSignal): Promise<void> {
    if (reply === undefined) await discardTypedAhead();
    say(`\n${reply ?? describeWait(wait)}\n`);
    this.lastReply = reply;

    const text = await this.#composer.read(AbortSignal.any([answered, this.left]));
    if (text === undefined) return this.#unanswered(answered);
    await this.#run.say(text, { request: wait.id });
  }

  #unanswered(answered: AbortSignal): void {
    say(answered.aborted ? "\nIt was answered elsewhere, or has expired." : "");
    if (!answered.aborted) this.#left.abort();
  }

  async #put(question: Question, answered: AbortSignal): Promise<void> {
    const choices: Choice[] = [...this.#choicesFor(question), { word: "later" }];
    const menu = choices.map(({ word, meaning }) => `[${word[0]}]${word.slice(1)}${meaning ? ` ${meaning}` : ""}`);

    await discardTypedAhead();
    say(`\n${describeWait(question)}`);

    for (;;) {
      const line = await readLine(`${menu.join(", ")}: `, AbortSignal.any([answered, this.left]));
      if (line === undefined) return this.#unanswered(answered);

      const [, typed = "", rest = ""] = /^(\S*)\s*(.*)$/.exec(line.trim()) ?? [];
      const choice = choices.find(({ word }) => typed && word.startsWith(typed.toLowerCase()));

      try {
        if (!choice || (rest && !choice.takesText)) {
          throw new Problem("invalid", "Type one of the letters in brackets.");
        }
        return void (await (choice.act?.(rest) ?? this.#left.abort()));
      } catch (error) {
        const isBadEdit = choice?.word === "edit" && isProblem(error, "refused") && !answered.aborted;
        if (!(error instanceof Problem) || !(error.code === "invalid" || isBadEdit)) throw error;
        say(error.message);
      }
    }
  }

  #choicesFor(question: Question): Choice[] {
    const run = this.#run;
    const { id } = question;

    if (question.kind === "unknown") {
      return [
        {
          word: "done",
          meaning: "OUTPUT",
          takesText: true,
          act: (rest) => run.resolve(id, { as: "done", output: outputFrom(rest) }),
        },
        {
          word: "retry",
          meaning: "with the same key (it may happen twice)",
          act: () => run.resolve(id, { as: "retry" }),
        },
        { word: "failed", act: () => run.resolve(id, { as: "failed" }) },
      ];
    }

    const always = (): Promise<unknown> => {
      this.#always.add(coverOf(question));
      return run.approve(id, { always: true });
    };

    return [
      { word: "yes", meaning: "once", act: () => run.approve(id) },
      ...(question.scope === undefined ? [] : [{ word: "always", meaning: "in this run", act: always }]),
      { word: "edit", meaning: "JSON", takesText: true, act: (edit) => run.approve(id, { edit: editFrom(edit) }) },
      {
        word: "no",
        meaning: "(and why)",
        takesText: true,
        act: (reason) => run.deny(id, { reason: reason || undefined }),
      },
    ];
  }
}

function coverOf(question: Question): string {
  return JSON.stringify([question.tool, question.kind === "approval" && [question.scope, question.role]]);
}
