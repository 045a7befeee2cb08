description: Cleans each region's sales side by side, adds them up, and writes a report.
input:
  regions: string[]

steps:
  regions:
    workflow: region
    for_each: "{{ input.regions }}"
    with: { name: "{{ item }}" }

  total: { tool: add_up, needs: [regions], with: { batches: "{{ steps.regions.output }}" } }

  report:
    tool: save
    needs: [total]
    with: { name: totals.json, value: "{{ steps.total.output }}" }

output: "{{ steps.total.output }}"
