import { config } from "@n8n/node-cli/eslint";

// Troupe has no homepage or address to give yet. To publish, give them, and take this away.
const unpublished = {
  files: ["package.json"],
  rules: {
    "@n8n/community-nodes/require-homepage": "off",
    "@n8n/community-nodes/valid-author": "off",
    "n8n-nodes-base/community-package-json-author-missing": "off",
  },
};

export default [...config, unpublished];
