description: Makes failing tests pass, on a branch of its own
instructions: Make the failing tests pass, by mending the code. End each round with a summary of what you changed.
tools: [list_files, search_files, read_file, edit_file, write_file]
until: { command: node --test, worktree: true }
limits: { cost: 5, turns: 200, time: 8h }
