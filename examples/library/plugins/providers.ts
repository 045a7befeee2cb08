import { defineProvider } from "troupe";

export default [
  defineProvider({ name: "acme", format: "openai", baseUrl: "https://api.acme.example/v1", key: "ACME_API_KEY" }),
  defineProvider({ name: "count", models: { "*": { price: 0 } }, generate: ({ messages }) => `${messages.length}` }),
];
