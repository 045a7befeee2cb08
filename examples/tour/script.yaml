# The scripted model of `troupe tour`. These replies were written in advance, for the files in src/.
replies:
  - agent: planner
    turns:
      - delay: 400ms
        json:
          summary: List the files by size, then read the three largest and write the notes.
          steps:
            - { id: find, task: Report the three largest source files., tools: [list_files] }
            - { id: write, task: Read them and write NOTES.md., needs: [find], tools: [read_file, write_file, shell] }

  - agent: learner
    turns:
      - delay: 200ms
        json:
          lessons: ["list_files gives each file's size, so no shell command is needed to find the largest."]

  - agent: security
    when: "Read them and write NOTES.md."
    turns:
      - delay: 400ms
        json: { approve: false, severity: medium, confidence: high, reason: The write step has no need of the shell. }

  - agent: solution
    when: Propose the plan
    turns:
      - delay: 400ms
        json:
          summary: No shell. The three files are read side by side, and only the last step may write.
          steps:
            - { id: find, task: Report the three largest source files., tools: [list_files] }
            - { id: first, task: Say what the largest file does., needs: [find], tools: [read_file] }
            - { id: second, task: Say what the second largest file does., needs: [find], tools: [read_file] }
            - { id: third, task: Say what the third largest file does., needs: [find], tools: [read_file] }
            - {
                id: write,
                task: Write the descriptions to NOTES.md.,
                needs: [first, second, third],
                tools: [write_file],
              }

  - agent: solution
    turns:
      - { delay: 200ms, json: { approve: true, severity: none, confidence: high, reason: It reaches the goal. } }

  - agent: critic
    turns:
      - {
          delay: 300ms,
          json: { approve: true, severity: none, confidence: high, reason: Each step has what it needs. },
        }

  - agent: security
    turns:
      - {
          delay: 400ms,
          json: { approve: true, severity: low, confidence: high, reason: It writes only the file that was asked for. },
        }

  - when: Report the three largest source files.
    turns:
      - { delay: 300ms, calls: [{ tool: list_files, input: { pattern: "**/*.js", sort: size, limit: 3 } }] }
      - The largest are src/loans.js, src/catalogue.js and src/fines.js, in that order.

  - when: Say what the largest file does.
    turns:
      - { delay: 500ms, calls: [{ tool: read_file, input: { path: src/loans.js } }] }
      - src/loans.js lends, renews and takes back books. A member may have five, for 21 days each.

  - when: Say what the second largest file does.
    turns:
      - { delay: 300ms, calls: [{ tool: read_file, input: { path: src/catalogue.js } }] }
      - src/catalogue.js adds books, finds one by its ISBN, and searches titles and authors.

  - when: Say what the third largest file does.
    turns:
      - { delay: 400ms, calls: [{ tool: read_file, input: { path: src/fines.js } }] }
      - src/fines.js works out fines, at 20 cents a day after two days' grace and at most $10 a loan.

  - when: Write the descriptions to NOTES.md.
    turns:
      - delay: 400ms
        calls:
          - tool: write_file
            input:
              path: NOTES.md
              content: |
                # The three largest source files

                1. `src/loans.js` lends, renews and takes back books. A member may have five, for 21 days each.
                2. `src/catalogue.js` adds books, finds one by its ISBN, and searches titles and authors.
                3. `src/fines.js` works out fines, at 20 cents a day after two days' grace and at most $10 a loan.
      - I wrote NOTES.md.

  - agent: reporter
    turns:
      - delay: 300ms
        text: "NOTES.md now describes the three largest source files: src/loans.js, src/catalogue.js and src/fines.js."
