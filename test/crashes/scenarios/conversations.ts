import type { Question } from "../../../services/runs/waits.ts";
import { taskOf } from "../../support/scripted-model.ts";
import { calls, heardIn, REFUSAL, type Roles } from "../model.ts";
import { completed, RUN, type Scenario, say, start, when } from "../scenario.ts";

const chat = start("conversation", { message: "One" });

/** The Coder pays for each message, and the Summariser gives the whole dialogue back. */
const ROLES: Roles = {
  Reasoner: () => "Small.",

  Coder(request) {
    const latest = heardIn(request).at(-1) ?? taskOf(request).split("\n")[0];
    if (latest === "Break") return REFUSAL;
    return request.messages.at(-1)?.role === "tool" ? `Did ${latest}` : calls("pay", latest);
  },

  Router(request) {
    const isOver = /<new_message>\n"[^"]*Bye"/.test(taskOf(request));
    return { json: { reason: "Plain.", next: isOver ? "summary" : "coder" } };
  },

  Summariser(request) {
    const lines = [...taskOf(request).matchAll(/"(?:user|coder)": "([^".]*)/g)];
    return lines.map(([, text]) => text).join(" / ");
  },
};

/** Answers each pause by a phrase in the reply, and any other with a goodbye. */
function answering(next: Record<string, string>) {
  return (wait: Question) => {
    const [, text = "Bye"] =
      Object.entries(next).find(([phrase]) => "question" in wait && wait.question.includes(phrase)) ?? [];
    return { type: "run.say", data: { text, request: undefined } };
  };
}

export const CONVERSATIONS: Scenario[] = [
  {
    name: "a conversation of three messages",
    roles: ROLES,
    start: chat,
    answer: answering({ "Did One": "Two" }),
    takesMessages: true,
    runs: completed("One / Did One / Two / Did Two / Bye"),
    deeds: ["One", "Two"],
  },
  {
    name: "a conversation in which a message crosses a reply",
    roles: ROLES,
    start: chat,
    cues: [when(`${RUN}/coder`, "agent.message.processed", say("Two"))],
    answer: answering({}),
    runs: completed("One / Two / Did One / Did Two / Bye"),
    deeds: ["One", "Two"],
  },
  {
    name: "a conversation whose Coder fails",
    roles: ROLES,
    start: start("conversation", { message: "Break" }),
    answer: answering({ refused: "Two" }),
    takesMessages: true,
    runs: completed("Break / The work stopped / Two / Did Two / Bye"),
    deeds: ["Two"],
  },
];
