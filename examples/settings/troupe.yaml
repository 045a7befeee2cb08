# The settings that the manual quotes. They pass `troupe check`, but name services that do not exist.

# #region models
model: [anthropic/claude-sonnet-5-5, gemini/gemini-3.8-flash, ollama/qwen3] # in failover order
embedding: mistral/mistral-embed

models:
  ollama/qwen3: { window: 32768, tools: false, images: false }
  "openai/*": { price: 0 }

providers:
  anthropic: { concurrency: 8, requests_per_minute: 50 }
# #endregion

# #region shell
allow: ["npm install", "git diff *"]

sandbox:
  mode: required
  read: [~/.m2]
  env: [DATABASE_URL]
# #endregion

# #region people
roles:
  finance: [payments-desk]

webhook: https://chat.example/hooks/troupe
# #endregion

# #region mcp
mcpServers:
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", shared]
    approval: writes
  tracker:
    url: https://tracker.example/mcp
    headers: { Authorization: "Bearer ${TRACKER_TOKEN}" }
# #endregion

# #region apis
apis:
  shop:
    url: https://api.shop.example/v1
    auth: { bearer: "${SHOP_TOKEN}" }
    approval: writes
    requests:
      find_order: { path: "/orders/{id}", description: Find an order }
      refund:
        method: POST
        path: /orders/{id}/refunds
        description: Refund part of an order
        input:
          reason: Why, in the customer's words
          cents: { type: integer, schema: { minimum: 1 } }

  pets: { openapi: "https://pets.example/openapi.json", only: [getPet, "list*"] }
  orders: { url: "orders.example:443", grpc: plugins/orders.proto }

  store:
    url: https://store.example/graphql
    graphql:
      operations:
        order: "query ($id: ID!) { order(id: $id) { total } }"

  web: true
# #endregion

# #region databases
databases:
  sales:
    url: ${SALES_URL} # postgres://…, mongodb://…, or the path of a SQLite file
    only: [orders_of] # so the model writes no query of its own
    queries:
      orders_of:
        description: A customer's orders, largest first
        params:
          customer: string # $1
          least: { type: integer, default: 0 } # $2
        sql: SELECT * FROM orders WHERE customer = $1 AND cents >= $2 ORDER BY cents DESC

  help:
    url: ${MONGODB_URL}
    queries:
      tickets_of:
        params: { customer: string }
        find: { collection: tickets, filter: { customer: { $param: customer } } }
# #endregion
