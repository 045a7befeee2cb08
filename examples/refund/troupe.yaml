# A scripted model, so that the example runs with no key. Remove this line to use your own.
model: script/script.yaml
