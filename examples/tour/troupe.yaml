# A scripted model, so that the tour runs with no key. TROUPE_MODEL swaps in a real one.
model: script/script.yaml
