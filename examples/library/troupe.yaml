# A scripted model, so that the example runs with no key. TROUPE_MODEL swaps in a real one.
model: script/script.yaml
