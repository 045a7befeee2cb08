description: Downloads one region's sales, and sets its bad rows aside.
input: { name: string }

steps:
  download:
    tool: download
    with: { region: "{{ input.name }}" }
    retry: { times: 3, wait: 100ms }

  clean: { tool: clean, needs: [download], with: { csv: "{{ steps.download.output }}" } }

  set_aside:
    tool: save
    needs: [clean]
    if: steps.clean.output.rejected.size > 0
    with: { name: "{{ input.name }}-rejected.json", value: "{{ steps.clean.output.rejected }}" }

output: "{{ steps.clean.output.sales }}"
