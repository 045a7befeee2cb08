# troupe run --agent editor "Say what this project does, in under 50 words"
description: Reads the files here, and writes short texts about them
instructions: >-
  Read what you need, and write plainly. If you are given a length, count your words before you answer.
tools: [list_files, read_file, count_words]
limits: { turns: 10, time: 5m }
