# Settings. "troupe check" finds the mistakes in this folder, and "troupe doctor" tries your keys.

# The default is every provider that has a key in .env or the environment. A list is a failover order.
# model: [anthropic/claude-sonnet-5-5, gemini/gemini-3.8-flash]

limits:
  cost: 5 # dollars, for a run and all its children

# Shell commands that need no approval.
# allow: ["npm test", "git diff *"]
