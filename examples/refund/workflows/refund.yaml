steps:
  order: { tool: find_order, with: { id: "{{ input.order }}" } }
  pay:
    tool: refund
    needs: [order]
    with: { order: "{{ input.order }}", cents: "{{ steps.order.output.cents }}" }
  letter:
    agent: writer
    needs: [pay]
    task: "Tell {{ steps.order.output.customer }} about this refund: {{ steps.pay.output }}"
output: "{{ steps.letter.output }}"
