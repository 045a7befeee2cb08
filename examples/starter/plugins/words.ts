// Every file in plugins/ is loaded. The import works with no node_modules.
import { defineTool, z } from "troupe";

export default defineTool({
  name: "count_words",
  description: "Count the words in a text",
  input: z.object({ text: z.string() }),

  // Without this, a tool is taken to change something, and is never run twice for one call.
  readOnly: true,
  run: ({ text }) => text.match(/\S+/g)?.length ?? 0,
});
