// A folder with something of everything, served by the built command. Its model is scripted, and its prices made up.
import { cpSync, readFileSync } from "node:fs";
import { dump, load } from "js-yaml";
import { createClient } from "../../services/client/index.ts";
import { type OnFinished, startGateway } from "../support/cluster.ts";
import { folder, write } from "../support/folder.ts";

const GOAL = "Find the three largest source files here and write what each does to NOTES.md";
const CODE = "export const limit = 5;\nexport const wait = 100;\n";

const REFUND = `# Pays an order back, and tells the customer.
description: Pays an order back, and tells the customer
input: { order: string }
${readFileSync("examples/refund/workflows/refund.yaml", "utf8")}`;

const FLAKY = `import { defineTool, Problem, z } from "troupe";
const tool = (name, run, more) => defineTool({ name, description: \`The \${name} tool\`, input: z.object({ to: z.string() }), run, ...more });

export default [
  tool("ship", () => new Promise(() => {}), { timeout: "10ms" }),
  tool("sync_crm", () => { throw new Error("The CRM answered 502 Bad Gateway."); }),
];`;

const OWN_REPLIES = [
  {
    agent: "fixer",
    turns: [
      {
        text: "The limit is too low for the nightly import.",
        calls: [
          {
            tool: "edit_file",
            input: { path: "plugins/limits.js", old_text: CODE, new_text: CODE.replace("5", "50") },
          },
        ],
      },
      "Raised.",
    ],
  },
  {
    agent: "planner-of-trips",
    turns: [
      { calls: [{ tool: "ask_user", input: { question: "Is the train fine, or must it be a **flight**?" } }] },
      "Booked.",
    ],
  },
];

export async function showroom(onFinished: OnFinished, { isSlow = false } = {}) {
  const dir = folder({}, onFinished);
  for (const example of ["tour", "chat", "refund"])
    cpSync(`examples/${example}`, dir, { recursive: true, filter: (path) => !/\.troupe|\.jsonl/.test(path) });

  const scripts = ["chat", "refund", "tour"].map((name) => load(readFileSync(`examples/${name}/script.yaml`, "utf8")));
  const script = dump(
    { usage: { input: 1850, output: 210 }, replies: [...OWN_REPLIES, ...scripts.flatMap(({ replies }) => replies)] },
    { lineWidth: -1 },
  );

  write(dir, {
    "troupe.yaml": {
      model: "script/script.yaml",
      models: { "script/script.yaml": { price: { input: 3, output: 15 } } },
    },
    "script.yaml": isSlow ? script : script.replace(/delay: \w+/g, "delay: 1ms"),
    "plugins/flaky.js": FLAKY,
    "plugins/limits.js": `${CODE}export default [];\n`,
    "agents/fixer.yaml": { description: "Makes small changes to code", instructions: "Fix it.", tools: ["edit_file"] },
    "agents/planner-of-trips.yaml": { instructions: "Plan the trip.", tools: ["ask_user"] },
    "workflows/refund.yaml": REFUND,
    "workflows/dispatch.yaml": {
      description: "Hands a parcel to the carrier",
      steps: { ship: { tool: "ship", with: { to: "Lisbon" } } },
    },
    "workflows/nightly.yaml": {
      description: "Copies contacts to the CRM",
      steps: { copy: { tool: "sync_crm", with: { to: "crm" } } },
    },
  });

  const { url, token } = await startGateway(dir, [], {}, onFinished);
  const client = createClient({ url, token });
  const run = async (start) => (await client.start(start)).result();

  async function fill() {
    const documents = [
      {
        source: "refunds.md",
        text: "# Refunds\n\nA parcel that is lost is refunded in full, within five working days.",
      },
      {
        source: "shipping.md",
        text: "# Shipping\n\nA parcel leaves within a day. One that has not come in two weeks counts as lost.",
      },
      { source: "scan.pdf", text: "%PDF-1.4 and no more" },
    ];
    await client.send({ type: "knowledge.ingest", to: "handbook", data: { documents } });

    await Promise.all([
      run({ id: "nightly-1", workflow: "nightly" }),
      run({ id: "parcel-77", workflow: "dispatch" }),
      run({ id: "limits", agent: "fixer", task: "Raise the limit of the import" }),
      run({ id: "trip", agent: "planner-of-trips", task: "Get me to Lisbon on Friday" }),
      run({ id: "letter", agent: "writer", task: "Write to the customer of order 4", maxCost: 0.001 }),
      run({ id: "refund-9", workflow: "refund", input: { order: "9" } }),
      run({ id: "shopping", message: "What is on my list?" }).then(() => client.run("shopping").say("Add tea.")),
    ]);

    await run({ id: "notes", goal: GOAL });
    await (await client.run("notes").fork({ id: "notes-again", at: 60, message: "Keep it short." })).result();
  }

  return { url, token, client, fill, startGoal: (id: string) => client.start({ id, goal: GOAL }) };
}

export const EMPTY_PAGES = ["runs", "inbox", "knowledge", "lessons", "health", "compare", "workflows/new-one"];

export const FULL_PAGES = [
  ...[
    "runs",
    "inbox",
    "new/goal",
    "new/workflow?name=refund",
    "workflows",
    "workflows/refund?step=pay",
    "workflows/refund?view=yaml",
  ],
  ...["knowledge/handbook?query=lost parcel", "lessons", "health", "compare?a=notes&b=notes-again"],
  ...[
    "overview",
    "conversation?agent=notes/execute-1/write",
    "debate",
    "travel?at=15",
    "cost",
    "logs",
    "events?at=16",
  ].map((view) => `runs/notes/${view}`),
  ...["runs/refund-9", "runs/shopping", "runs/nightly-1/errors"],
];
