// The commands that answer a run which waits for a person.
import { Option } from "commander";
import { RUN, type Shape } from "./shape.ts";

export function addAnswering(troupe: Shape): void {
  const answer = (name: string, description: string): Shape =>
    troupe
      .follower(name, description)
      .argument("<run>", RUN)
      .argument("[request]", "a request's id, if the run is waiting on more than one");

  answer("approve", "let a call or a step go ahead")
    .option("--always", "also approve calls like it for the rest of the run")
    .addOption(
      new Option("--edit <json>", "change these fields of its input first: JSON, @FILE, or -").conflicts("always"),
    )
    .examples("troupe approve refund-9", `troupe approve refund-9 --edit '{"cents": 450}'`)
    .does(() => import("../commands/answer.ts"), "approve");

  answer("deny", "turn a call or a step down")
    .option("--reason <text>", "what the agent is told")
    .examples('troupe deny refund-9 --reason "It was refunded in May"')
    .does(() => import("../commands/answer.ts"), "deny");

  answer("resolve", "say how a call with an unknown outcome turned out")
    .addOption(
      new Option("--done <output>", "it happened, with this output: JSON or text, @FILE, or -").conflicts([
        "retry",
        "failed",
      ]),
    )
    .addOption(new Option("--retry", "run it again with the same key, though it may have happened").conflicts("failed"))
    .option("--failed", "it did not happen")
    .examples(`troupe resolve refund-9 --done '{"id": "re_31"}'`, "troupe resolve refund-9 --retry")
    .does(() => import("../commands/answer.ts"), "resolve");

  troupe
    .follower("say", "answer a run's question, or leave a message for its next turn")
    .argument("<run>", RUN)
    .argument("<text...>", "what to say")
    .option("--request <id>", "the question, if the run is waiting on more than one")
    .examples('troupe say nightly "Leave the migrations alone"')
    .does(() => import("../commands/answer.ts"), "tell");
}
