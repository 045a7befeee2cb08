import { config } from "@n8n/node-cli/eslint";

// Troupe has no licence, homepage or address to give yet. To publish, give them, and take this away.
const unpublished = {
  files: ["package.json"],
  rules: {
    "@n8n/community-nodes/require-homepage": "off",
    "@n8n/community-nodes/valid-author": "off",
    "n8n-nodes-base/community-package-json-author-missing": "off",
    "n8n-nodes-base/community-package-json-license-not-default": "off",
  },
};

export default [...config, unpublished];
