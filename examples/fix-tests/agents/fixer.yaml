description: Makes failing tests pass
instructions: Make the failing tests pass, by mending the code in src/.
tools: [list_files, read_file, edit_file]
max_tokens: 2000

# The model's "done" only ends a round. The run ends when this command passes, and the tests may not be changed.
until: { command: node --test, rounds: 5 }
limits: { cost: 1 }
