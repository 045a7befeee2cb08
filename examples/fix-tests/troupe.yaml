# A scripted model, so that the example runs with no key. TROUPE_MODEL swaps in a real one.
model: script/script.yaml

# A made-up price, in dollars for a million tokens, so that the cap has something to count.
models:
  script/script.yaml: { price: { input: 3, output: 15 } }
