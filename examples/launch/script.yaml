# The scripted model of this example. These replies were written in advance. Its worker misnames a file, and gives up.
replies:
  - agent: planner
    turns: &plan
      - json:
          summary: Read the changes and announce them.
          steps:
            - { id: announce, task: Read changes.md and write ANNOUNCEMENT.md., tools: [read_file, write_file] }

  - { agent: solution, when: Propose the plan, turns: *plan }

  - agent: solution
    turns: &yes
      - json: { approve: true, severity: none, confidence: high, reason: It is sound. }

  - { agent: critic, turns: *yes }
  - { agent: security, turns: *yes }
  - { agent: learner, turns: [{ json: { lessons: [] } }] }

  # The delay leaves time to kill a host.
  - when: Read changes.md
    turns:
      - { delay: 10s, calls: [{ tool: read_file, input: { path: CHANGES.txt } }] }
      - "FAILED: there is no list of changes."
