# troupe run --workflow hello
# It needs no model. A step may also be an agent, a pause or another workflow.
steps:
  count:
    tool: count_words
    with: { text: Each step is on disk before the next begins. }
  check:
    approval: "That was {{ steps.count.output }} words. Go on?"
    needs: [count]
output: "Hello from Troupe. It counted {{ steps.count.output }} words, and waited for you."
