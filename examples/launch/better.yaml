# A second scripted model, which stands for a better one. These replies were written in advance.
replies:
  - { agent: reporter, turns: [The announcement is in ANNOUNCEMENT.md.] }
  - { agent: learner, turns: [{ json: { lessons: [] } }] }

  - when: Read changes.md
    turns:
      - calls: [{ tool: read_file, input: { path: changes.md } }]
      - calls:
          [{ tool: write_file, input: { path: ANNOUNCEMENT.md, content: "Orders are easier to find and refund.\n" } }]
      - I wrote ANNOUNCEMENT.md.
