description: Answers a ticket from the handbook
prompt: support
variables: { shop: Acme }
knowledge: [handbook]
memory: true
tools: [refund]
limits: { cost: 0.5, turns: 10 }
