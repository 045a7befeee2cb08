# A scripted model, so that the example runs with no key. TROUPE_MODEL swaps in a real one.
model: script/script.yaml

# The first failure ends the run, so that there is one to look into.
limits: { replans: 0 }
