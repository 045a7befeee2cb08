steps:
  waive: { tool: waive_fine, with: { member: "{{ input.member }}", cents: "{{ input.cents }}" } }
output: "{{ steps.waive.output }}"
