description: Reads sources side by side, sums them up, and elects an agent to write the report.
input:
  question: string
  sources: { type: array, items: { type: string }, default: [costs.md, incidents.md, load.md] }

steps:
  gather:
    agent: researcher
    for_each: "{{ input.sources }}"
    task: "Read sources/{{ item }}. The question is: {{ input.question }}"

  synthesise:
    agent: analyst
    needs: [gather]
    task: "Sum up these findings on '{{ input.question }}': {{ steps.gather.output }}"

  # #region election
  # With `options`, a debate is an election. Its `result` is the winner.
  lead:
    debate: "Who is best placed to report on this? {{ steps.synthesise.output }}"
    needs: [synthesise]
    members: [analyst, engineer, accountant]
    options: [engineer, accountant]

  report:
    agent: "{{ steps.lead.output.result }}"
    needs: [lead]
    task: "Write a short report on '{{ input.question }}' from this: {{ steps.synthesise.output }}"
  # #endregion

output: "{{ steps.report.output }}"
