# The scripted model of this example. These replies were written in advance.
replies:
  - agent: support
    turns:
      - calls: [{ tool: search_knowledge, input: { query: broken order } }]
      - calls: [{ tool: refund, input: { order: "9", cents: 900 } }]
      - Sorry about order 9. A broken order is refunded in full (handbook/refunds.md).
