# The scripted model of this example. These replies were written in advance, for the files in sources/.
replies:
  - when: Read sources/costs.md
    turns:
      - calls: [{ tool: read_file, input: { path: sources/costs.md } }]
      - Moving would take three weeks, and then cost $180 a month.

  - when: Read sources/incidents.md
    turns:
      - calls: [{ tool: read_file, input: { path: sources/incidents.md } }]
      - The nightly import stalled checkout four times, by holding the write lock.

  - when: Read sources/load.md
    turns:
      - calls: [{ tool: read_file, input: { path: sources/load.md } }]
      - The peak is 40 writes a second, of a possible 900.

  - when: Sum up these findings
    turns: [There is capacity to spare and moving is costly. The only trouble is the import's long lock.]

  - agent: accountant
    when: Vote for one of the options
    turns: [{ json: { choice: accountant, reason: It is a question of money. } }]

  - when: Vote for one of the options
    turns: [{ json: { choice: engineer, reason: It turns on a lock. } }]

  - agent: engineer
    when: Write a short report
    turns:
      - |
        Stay on SQLite, and make the nightly import commit in small batches.

        - All four stalls came from the import's write lock.
        - The peak is 40 writes a second, of a possible 900.
        - Moving would take three weeks, and then cost $180 a month.
