// A scripted stand-in for a model that pursues one goal. It knows nothing of the folder but what its tools say.
import type { Answer, Seen } from "./model-server/index.ts";

export const GOAL = "Find the three largest source files here and write what each does to NOTES.md";

export const SOURCES = {
  "src/small.js": "// Is small.\n",
  "src/parser.js": `// Parses orders.\n${"x;\n".repeat(400)}`,
  "lib/mailer.js": `// Sends mail.\n${"x;\n".repeat(300)}`,
  "index.js": `// Starts the shop.\n${"x;\n".repeat(200)}`,
};

export const NOTES = "src/parser.js: Parses orders.\nlib/mailer.js: Sends mail.\nindex.js: Starts the shop.\n";
export const ANSWER = "I wrote NOTES.md.";

const STEPS = [
  { id: "find", task: "Find the files.", needs: [], tools: ["list_files"] },
  { id: "write", task: "Write the notes.", needs: ["find"], tools: ["read_file", "write_file"] },
];

const pathsIn = (text: string) => text.match(/[\w/]+\.js/g) ?? [];

/** With a `command`, the plan has one more step, which runs it beside the others. */
export function goalModel(command?: string) {
  const steps = command ? [...STEPS, { id: "call", task: "Call the command.", needs: [], tools: ["shell"] }] : STEPS;

  return ({ instructions, messages, tools }: Seen): Answer => {
    const task = messages[0].role === "user" ? messages[0].text : "";
    const results = messages.flatMap((message) => (message.role === "tool" ? [message.results] : []));

    if (instructions.startsWith("You are the Reporter")) return { text: ANSWER };
    if (instructions.startsWith("You are the Learner")) return { text: JSON.stringify({ lessons: [] }) };
    if (/^(Plan|Propose)/.test(task)) {
      return { thinking: "Two steps.", text: JSON.stringify({ summary: "Find, then write.", steps }) };
    }
    if (tools.length === 0) {
      return { text: JSON.stringify({ approve: true, severity: "low", confidence: "high", reason: "Sound." }) };
    }

    if (task.startsWith("Call")) {
      return results[0] ? { text: "Called." } : { calls: [{ tool: "shell", input: { command } }] };
    }

    if (task.startsWith("Find")) {
      if (results[0]) return { text: pathsIn(results[0][0]).join(" ") };
      return { calls: [{ tool: "list_files", input: { pattern: "**/*.js", sort: "size", limit: 3 } }] };
    }

    const paths = pathsIn(task);
    if (!results[0]) {
      return { thinking: "Read all three.", calls: paths.map((path) => ({ tool: "read_file", input: { path } })) };
    }
    if (results[1]) return { text: "Written." };

    const content = results[0].map((text, index) => `${paths[index]}: ${/\/\/ ([\w ]+\.)/.exec(text)?.[1]}\n`).join("");
    return { text: "Now the notes.", calls: [{ tool: "write_file", input: { path: "NOTES.md", content } }] };
  };
}
