import { defineAgent, defineTool, defineWorkflow, z } from "troupe";

const writer = defineAgent({ name: "writer", instructions: "Write a short, friendly message." });

const mail = defineTool({
  name: "mail",
  description: "Stands in for sending an e-mail",
  input: z.object({ to: z.string(), text: z.string() }),
  run: ({ to }) => ({ sent: to }),
});

export default defineWorkflow({
  name: "thanks",
  input: z.object({ order: z.string(), to: z.array(z.string()) }),

  steps(flow, input) {
    const draft = flow.agent("draft", writer, `Thank them for order ${input.order}`);
    const check = flow.approval("check", "Send this?", { with: { text: draft } });

    flow.tool("mails", mail, (to) => ({ to, text: check.text }), { for_each: input.to });
    return check.text;
  },
});
